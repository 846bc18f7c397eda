// Displays, filters and sorts the result table.
// A cell is a string, a number, null (missing), or an array [estimate, lower, upper].
const INITIAL_ROW_LIMIT = 25;
const ROW_LIMIT_GROWTH_FACTOR = 4;

const rows = JSON.parse(document.getElementById("rows").textContent);
const searchInput = document.getElementById("search");
const rowCountLabel = document.getElementById("row-count");
const showMoreButton = document.getElementById("show-more");
const tableBody = document.querySelector("#results tbody");
const headers = [...document.querySelectorAll("#results th")];
const collator = new Intl.Collator("en", { numeric: true });
let rowLimit = INITIAL_ROW_LIMIT;

function getSortValue(cell) {
  return Array.isArray(cell) ? cell[0] : cell;
}

function formatNumber(value) {
  return value !== 0 && Math.abs(value) < 1e-3 ? value.toExponential(1) : String(value);
}

function formatCell(cell) {
  if (Array.isArray(cell)) {
    const [estimate, lower, upper] = cell.map(formatNumber);
    return `${estimate} (${lower} to ${upper})`;
  }
  return typeof cell === "number" ? formatNumber(cell) : (cell ?? "NA");
}

function containsTerm(row, term) {
  return row.some((cell) => typeof cell === "string" && cell.toLowerCase().includes(term));
}

function renderRows() {
  const searchTerms = searchInput.value.toLowerCase().split(/\s+/).filter(Boolean);
  const matchingRows = rows.filter((row) => searchTerms.every((term) => containsTerm(row, term)));
  const visibleRows = matchingRows.slice(0, rowLimit);
  tableBody.replaceChildren();
  for (const row of visibleRows) {
    const rowElement = tableBody.insertRow();
    for (const cell of row) rowElement.insertCell().textContent = formatCell(cell);
  }
  rowCountLabel.textContent = `${visibleRows.length} of ${matchingRows.length} rows`;
  showMoreButton.hidden = visibleRows.length === matchingRows.length;
}

// Sorts in ascending order, or in descending order if the column is already ascending.
function sortRows(columnIndex) {
  const direction = headers[columnIndex].getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const header of headers) header.removeAttribute("aria-sort");
  headers[columnIndex].setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  rows.sort((leftRow, rightRow) => {
    const left = getSortValue(leftRow[columnIndex]);
    const right = getSortValue(rightRow[columnIndex]);
    // Missing values are last in both directions.
    if (left === null || right === null) return (left === null) - (right === null);
    return direction * (typeof left === "string" ? collator.compare(left, right) : left - right);
  });
  renderRows();
}

headers.forEach((header, columnIndex) => header.addEventListener("click", () => sortRows(columnIndex)));
searchInput.addEventListener("input", () => {
  rowLimit = INITIAL_ROW_LIMIT;
  renderRows();
});
showMoreButton.addEventListener("click", () => {
  rowLimit *= ROW_LIMIT_GROWTH_FACTOR;
  renderRows();
});
renderRows();
