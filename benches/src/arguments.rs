//! The command line of the study programs: `[--data DIRECTORY] [STUDY...]`.

use std::path::PathBuf;

/// The parsed command line.
pub struct Arguments {
    /// The directory of public data sets, if one was given.
    pub data_directory: Option<PathBuf>,
    study_names: Vec<String>,
}

impl Arguments {
    /// Parses the program's arguments.
    pub fn from_env() -> Self {
        let mut arguments = std::env::args().skip(1);
        let (mut data_directory, mut study_names) = (None, Vec::new());
        while let Some(argument) = arguments.next() {
            if argument == "--data" {
                data_directory = arguments.next().map(PathBuf::from);
            } else {
                study_names.push(argument);
            }
        }
        Self {
            data_directory,
            study_names,
        }
    }

    /// Prints the page's title and introduction, unless only some studies were requested.
    pub fn print_introduction(&self, title: &str, text: &str) {
        if self.study_names.is_empty() {
            println!("# {title}\n\n{text}");
        }
    }

    /// Whether to run this study. If no study is named, all are run.
    pub fn is_selected(&self, study_name: &str) -> bool {
        self.study_names.is_empty() || self.study_names.iter().any(|name| name == study_name)
    }
}
