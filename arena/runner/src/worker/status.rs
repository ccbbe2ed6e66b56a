//! A little shared memory in which a worker says what it is doing. Setting it costs a single
//! store, and the parent can still read it when the worker is stuck or dead.
//!
//! It is the start of a nameless file that is also the worker's standard error, so the rest
//! of that file holds what the worker says as it fails.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::atomic::{AtomicU64, Ordering};

use agon_core::Seat;
use memmap2::{MmapOptions, MmapRaw};

/// The position, and whether the host gives the worker less memory than its bots are allowed.
type Words = [AtomicU64; 2];
const STATUS_BYTES: usize = size_of::<Words>();

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    /// No bot is running: the rules are compiling or stepping, or there is nothing to do.
    Rules,
    Compiling,
    /// Starting, in step 0, or deciding.
    Running,
    /// Freeing a bot's memory after the match.
    Closing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WorkerPosition {
    /// Which of the batch's matches.
    pub order: usize,
    pub seat: Seat,
    pub step: u32,
    pub activity: Activity,
}

pub struct SharedStatus(MmapRaw);

impl SharedStatus {
    /// A status, and the file to give a worker as its standard error.
    pub fn create() -> io::Result<(SharedStatus, File)> {
        let mut file = nameless_file()?;
        file.write_all(&[0; STATUS_BYTES])?;
        Ok((SharedStatus::in_file(&file)?, file))
    }

    pub fn of_worker() -> io::Result<SharedStatus> {
        SharedStatus::in_file(&duplicate(io::stderr())?)
    }

    /// A status that nobody watches.
    pub fn private() -> io::Result<SharedStatus> {
        Ok(SharedStatus(MmapOptions::new().len(STATUS_BYTES).map_anon()?.into()))
    }

    pub fn set(&self, WorkerPosition { order, seat, step, activity }: WorkerPosition) {
        let high = (order as u64) << 16 | (seat as u64) << 8 | activity as u64;
        self.words()[0].store(high << 32 | u64::from(step), Ordering::Relaxed);
    }

    pub fn get(&self) -> WorkerPosition {
        let word = self.words()[0].load(Ordering::Relaxed);
        let activities =
            [Activity::Rules, Activity::Compiling, Activity::Running, Activity::Closing];
        WorkerPosition {
            order: (word >> 48) as usize,
            seat: usize::from((word >> 40) as u8),
            step: word as u32,
            activity: activities[(word >> 32) as usize % activities.len()],
        }
    }

    pub fn set_lacks_memory(&self, lacks_memory: bool) {
        self.words()[1].store(lacks_memory.into(), Ordering::Relaxed);
    }

    pub fn lacks_memory(&self) -> bool {
        self.words()[1].load(Ordering::Relaxed) != 0
    }

    fn in_file(file: &File) -> io::Result<SharedStatus> {
        Ok(SharedStatus(MmapOptions::new().len(STATUS_BYTES).map_raw(file)?))
    }

    #[allow(unsafe_code)]
    fn words(&self) -> &Words {
        // SAFETY: the mapping is page-aligned, writable, long enough and lives as long as `self`,
        // and both processes reach it only through these atomics.
        unsafe { &*self.0.as_mut_ptr().cast() }
    }
}

/// The start of what a dead worker wrote to its standard error.
pub fn error_output(mut file: &File) -> String {
    let mut bytes = Vec::new();
    let _ = file.seek(SeekFrom::Start(STATUS_BYTES as u64));
    let _ = file.take(2000).read_to_end(&mut bytes);
    crate::text::decode(&bytes).trim().to_owned()
}

/// A standard stream as a plain file, without its lock and line buffer.
#[cfg(unix)]
pub fn duplicate(stream: impl std::os::fd::AsFd) -> io::Result<File> {
    Ok(stream.as_fd().try_clone_to_owned()?.into())
}

#[cfg(windows)]
pub fn duplicate(stream: impl std::os::windows::io::AsHandle) -> io::Result<File> {
    Ok(stream.as_handle().try_clone_to_owned()?.into())
}

/// In memory where that is possible, so that a full or read-only disk does not matter.
fn nameless_file() -> io::Result<File> {
    #[cfg(target_os = "linux")]
    if let Ok(memory) = memfd::MemfdOptions::new().allow_sealing(true).create("agon-worker") {
        // A worker that shortened the file would make the parent's reads fault.
        memory.add_seal(memfd::FileSeal::SealShrink).map_err(io::Error::other)?;
        return Ok(memory.into_file());
    }
    tempfile::tempfile()
}
