//! The report's result table in headless Chromium.

use crate::test_directory::{STUDY_ARGUMENTS, TestDirectory, evaluate_cosine};

/// Operates the table's controls and stores the observations in the document title: the first cell
/// and the row count after each action, and finally the number of images.
const INTERACTION_SCRIPT: &str = r##"<script>
const observations = [];
function recordState() {
  const firstCell = document.querySelector("#results td").textContent;
  observations.push(`${firstCell} ${document.querySelectorAll("#results tbody tr").length}`);
}
function enterSearch(text) {
  const input = document.getElementById("search");
  input.value = text;
  input.dispatchEvent(new Event("input"));
}
function clickElement(selector) {
  document.querySelector(selector).click();
}
recordState();
clickElement("#show-more"); recordState();
enterSearch("FLAT19"); clickElement("#results th button"); recordState();
clickElement("#results th button"); recordState();
enterSearch("img"); recordState();
document.title = [...observations, document.images.length].join("|");
</script>"##;

const CHROMIUM_FLAGS: [&str; 8] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--dump-dom",
];

#[test]
#[ignore = "requires chromium"]
fn result_table_paginates_filters_and_sorts() {
    let directory = TestDirectory::with_genes(&[
        ("strong", &|time, _| 3.0 * evaluate_cosine(time, 1.0)),
        ("<img src=x>", &|_, _| 0.0),
    ]);
    directory.run_circ(&format!("rhythms {STUDY_ARGUMENTS} --out out"));
    let page = directory.read_file("out/report.html") + INTERACTION_SCRIPT;
    directory.write_file("scripted.html", &page);

    // Chromium's sandbox does not start as root.
    let user_id = directory.create_command("id").arg("-u").output().unwrap();
    let is_root = user_id.stdout == b"0\n";
    let profile_path = directory.resolve_path("profile");
    let page_path = directory.resolve_path("scripted.html");
    let output = directory
        .create_command("chromium")
        .args(CHROMIUM_FLAGS)
        .args(is_root.then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", profile_path.display()))
        .arg(format!("file://{}", page_path.display()))
        .output()
        .unwrap();

    let document = String::from_utf8_lossy(&output.stdout);
    let title = document
        .split_once("<title>")
        .and_then(|(_, rest)| rest.split_once("</title>"))
        .map(|(title, _)| title);
    assert_eq!(
        title,
        Some("strong 25|strong 100|flat19 11|flat199 11|&lt;img src=x&gt; 1|0")
    );
}
