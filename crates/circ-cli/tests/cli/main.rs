//! End-to-end tests of the `circ` program, from input files to output files.

mod browser;
mod compare;
mod hints;
mod inputs;
mod outputs;
mod process;
mod rhythms;
mod spectrum;
mod test_directory;
