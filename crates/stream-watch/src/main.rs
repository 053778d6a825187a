//! Checks, records and trims live streams.

/// The redis crate allocates for every value in a reply, and a large check reads over 100,000
/// values. This allocator is much quicker at that than the system's, but only when it is optimised.
#[cfg(all(feature = "mimalloc", not(debug_assertions)))]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    stream_watch::cli::main()
}
