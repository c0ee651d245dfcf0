//! The `tracescape` command.

fn main() -> std::process::ExitCode {
    tracescape::cli::main()
}
