//! The `orbitope` executable. The command is a library, so that the Python package can run it too.

fn main() -> std::process::ExitCode {
    orbitope_cli::run(std::env::args_os().collect())
}
