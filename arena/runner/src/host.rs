//! The limits that the machine puts on this process, and how Agon keeps within them.

use std::alloc::{Layout, handle_alloc_error};
use std::io::{self, ErrorKind};
use std::sync::{LazyLock, Once};
use std::thread;

use memmap2::MmapOptions;

/// The stacks and the work of one more thread take about this much memory.
const BYTES_PER_CORE: u64 = 128 << 20;
/// A panic with less than this left is taken to come from a failed allocation.
const LAST_BYTES: usize = 32 << 20;

/// The lower of `ulimit -v` and `ulimit -d`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryLimit {
    pub bytes: u64,
    option: &'static str,
}

pub fn memory_limit() -> Option<MemoryLimit> {
    static LIMIT: LazyLock<Option<MemoryLimit>> = LazyLock::new(system::memory_limit);
    *LIMIT
}

/// Makes this process fit its limits, and end with a message where it cannot. A program calls this
/// early in its `main`, before it compiles rules or starts a thread.
pub fn adapt_to_limits() {
    system::fail_writes_past_the_size_limit();
    if memory_limit().is_some() {
        conserve_memory();
        let message = format!("error: Agon ran out of memory; {}\n", memory_advice());
        system::end_aborts_with(message.leak());
    }
}

/// The part of [`adapt_to_limits`] that a worker needs too.
pub(crate) fn conserve_memory() {
    let Some(limit) = memory_limit() else { return };
    agon_asm::fit_address_space(limit.bytes);
    system::share_one_heap();
    // Some libraries panic when they get no stack. That must not pass for a flaw that a bot hit.
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| match can_map(LAST_BYTES as u64) {
        true => usual(panic),
        false => handle_alloc_error(Layout::new::<[u8; LAST_BYTES]>()),
    }));
}

/// Whether the system would give this process so many more bytes.
pub(crate) fn can_map(bytes: u64) -> bool {
    let length = usize::try_from(bytes).unwrap_or(usize::MAX);
    MmapOptions::new().len(length).no_reserve_swap().map_anon().is_ok()
}

/// What to do about a lack of memory.
pub(crate) fn memory_advice() -> String {
    match memory_limit() {
        Some(MemoryLimit { bytes, option }) => format!(
            "`ulimit {option}` allows {} MB, so raise that limit, or lower --memory or --jobs",
            bytes >> 20
        ),
        None => "free some memory, or lower --memory or --jobs".to_owned(),
    }
}

/// An error in starting a process or a thread, with the limit that may be behind it.
pub(crate) fn with_advice(error: &io::Error) -> String {
    let advice = match error.kind() {
        ErrorKind::OutOfMemory => memory_advice(),
        ErrorKind::WouldBlock if memory_limit().is_some() => {
            format!("either `ulimit -u` allows no more processes, or {}", memory_advice())
        }
        ErrorKind::WouldBlock => {
            "the system allows no more processes, so raise `ulimit -u`, or lower --jobs".to_owned()
        }
        _ if system::is_out_of_files(error) => "raise `ulimit -n`, or lower --jobs".to_owned(),
        _ => return error.to_string(),
    };
    format!("{error}; {advice}")
}

/// How many cores this process may use, and has the memory to use.
pub fn cores() -> usize {
    let affordable = memory_limit().map_or(u64::MAX, |limit| limit.bytes / BYTES_PER_CORE);
    let cores = thread::available_parallelism().map_or(1, usize::from);
    (cores as u64).min(affordable).max(1) as usize
}

/// Starts rayon's pool with up to `most` threads, unless it has started. It must come before any
/// parallel work, since rayon left to itself panics if the system refuses it a thread.
pub fn start_thread_pool(most: usize) {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        let start_one = |_| {
            let (sender, work) = crossbeam_channel::bounded::<rayon::ThreadBuilder>(1);
            let started = thread::Builder::new().spawn(move || work.recv().map(|work| work.run()));
            started.ok().map(|_| sender)
        };
        let mut threads: Vec<_> = (0..most).map_while(start_one).collect();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.len().max(1));
        let pool = if threads.is_empty() { pool.use_current_thread() } else { pool };
        let hand_over = |work| {
            let sent = threads.pop().and_then(|thread| thread.send(work).ok());
            sent.ok_or_else(|| ErrorKind::WouldBlock.into())
        };
        // This fails only if the program has started the pool itself.
        let _ = pool.spawn_handler(hand_over).build_global();
    });
}

#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
mod system {
    use std::sync::OnceLock;

    use super::MemoryLimit;

    pub fn memory_limit() -> Option<MemoryLimit> {
        let limits =
            [(libc::RLIMIT_AS, "-v"), (libc::RLIMIT_DATA, "-d")].map(|(resource, option)| {
                let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
                // SAFETY: the pointer is to a live `rlimit`.
                unsafe { libc::getrlimit(resource, &mut limit) };
                let is_set = limit.rlim_cur != libc::RLIM_INFINITY;
                is_set.then_some(MemoryLimit { bytes: limit.rlim_cur as _, option })
            });
        limits.into_iter().flatten().min_by_key(|limit| limit.bytes)
    }

    /// A write past `ulimit -f` then fails as on a full disk, and does not kill the process.
    pub fn fail_writes_past_the_size_limit() {
        // SAFETY: no handler is installed.
        unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
    }

    /// glibc would reserve 64 MB for each thread's own heap.
    pub fn share_one_heap() {
        // SAFETY: the call takes no pointer.
        #[cfg(target_env = "gnu")]
        unsafe {
            libc::mallopt(libc::M_ARENA_MAX, 1)
        };
    }

    /// Rust aborts when an allocation fails, and has no stable hook there.
    pub fn end_aborts_with(message: &'static str) {
        static MESSAGE: OnceLock<&str> = OnceLock::new();
        extern "C" fn on_abort(_: libc::c_int) {
            let message = MESSAGE.get().copied().unwrap_or_default();
            // SAFETY: both calls are allowed in a signal's handler, and the text lives for ever.
            unsafe {
                libc::write(libc::STDERR_FILENO, message.as_ptr().cast(), message.len());
                libc::_exit(1);
            }
        }
        MESSAGE.get_or_init(|| message);
        // SAFETY: the handler has the type that `signal` expects.
        unsafe { libc::signal(libc::SIGABRT, on_abort as *const () as libc::sighandler_t) };
    }

    pub fn is_out_of_files(error: &std::io::Error) -> bool {
        error.raw_os_error() == Some(libc::EMFILE)
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    pub fn memory_limit() -> Option<super::MemoryLimit> {
        None
    }

    pub fn fail_writes_past_the_size_limit() {}

    pub fn share_one_heap() {}

    pub fn end_aborts_with(_: &'static str) {}

    pub fn is_out_of_files(_: &std::io::Error) -> bool {
        false
    }
}
