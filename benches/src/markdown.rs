//! Markdown output.

/// Prints a heading and the section's first paragraph.
pub fn print_section(title: &str, paragraph: &str) {
    println!("\n## {title}\n\n{paragraph}\n");
}

/// Prints the header of a table.
pub fn print_table_header(columns: &[&str]) {
    println!(
        "| {} |\n|{}",
        columns.join(" | "),
        "---|".repeat(columns.len())
    );
}
