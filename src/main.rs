//! The `sparselife` command.

mod cli;

#[global_allocator]
static ALLOCATOR: sparselife::sys::CountingAllocator = sparselife::sys::CountingAllocator;

fn main() -> std::process::ExitCode {
    cli::main()
}
