//! What one person may ask of the server. `docs/server.md` states these.

use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::error::ApiError;

/// An upload, and also the code in it once it is unpacked.
pub const UPLOAD_BYTES: usize = 4 << 20;
/// The files in the editor, as JSON.
pub const DRAFT_BYTES: usize = 1 << 20;
/// Any other request's body.
pub const SMALL_BYTES: usize = 16 << 10;
/// Of one student or team in one assignment.
pub const VERSIONS: usize = 200;
pub const WAITING_RUNS: usize = 3;
/// Older runs are forgotten.
pub const KEPT_RUNS: usize = 20;
/// The join link admits nobody once the course has this many.
pub const STUDENTS: usize = 3000;
pub const NAME_CHARS: usize = 100;

const REQUESTS_PER_SECOND: usize = 30;
/// This many requests may come at once, after a quiet time.
const REQUEST_BURST: f64 = 300.0;
/// More requests of one person wait their turn, so nobody can occupy all threads.
const PARALLEL_REQUESTS: usize = 2;

/// What one account is using.
pub struct Usage {
    /// How many requests it could make at that instant.
    requests_left: Mutex<(f64, Instant)>,
    pub parallel_requests: Semaphore,
    pub event_streams: Slots,
    /// A play that was ended may still wait for its bot.
    pub plays: Slots,
}

impl Default for Usage {
    fn default() -> Usage {
        Usage {
            requests_left: Mutex::new((REQUEST_BURST, Instant::now())),
            parallel_requests: Semaphore::new(PARALLEL_REQUESTS),
            event_streams: Slots::new(8, "open tabs"),
            plays: Slots::new(2, "matches against your own bot at once"),
        }
    }
}

impl Usage {
    pub fn count_request(&self) -> Result<(), ApiError> {
        let (left, since) = &mut *self.requests_left.lock();
        let earned = std::mem::replace(since, Instant::now()).elapsed().as_secs_f64();
        *left = (*left + earned * REQUESTS_PER_SECOND as f64).min(REQUEST_BURST);
        if *left < 1.0 {
            return Err(ApiError::OverLimit {
                most: REQUESTS_PER_SECOND,
                what: "requests a second",
            });
        }
        *left -= 1.0;
        Ok(())
    }
}

/// A limit on how many of something there are at once.
pub struct Slots {
    free: Arc<Semaphore>,
    most: usize,
    what: &'static str,
}

impl Slots {
    pub fn new(most: usize, what: &'static str) -> Slots {
        Slots { free: Arc::new(Semaphore::new(most)), most, what }
    }

    pub fn take(&self) -> Result<OwnedSemaphorePermit, ApiError> {
        let Slots { ref free, most, what } = *self;
        Arc::clone(free).try_acquire_owned().map_err(|_| ApiError::OverLimit { most, what })
    }
}

/// Each open tab is a connection, and the usual soft limit of 1,024 files is too low for a class.
#[allow(unsafe_code)]
pub fn allow_many_connections() {
    #[cfg(target_os = "linux")]
    {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: both calls get a pointer to a live `rlimit`.
        unsafe {
            if libc::getrlimit(libc::RLIMIT_NOFILE, &mut limit) == 0 {
                limit.rlim_cur = limit.rlim_cur.max(limit.rlim_max.min(1 << 16));
                libc::setrlimit(libc::RLIMIT_NOFILE, &limit);
            }
        }
    }
}
