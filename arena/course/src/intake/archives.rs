//! Lists zip and tar archives. Nothing is ever extracted to disk, so a path in one is only a name.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use flate2::bufread::MultiGzDecoder;
use jiff::civil::DateTime;
use parking_lot::Mutex;
use zip::ZipArchive;

use super::listed_file::{
    ArchiveBytes, FileContent, ListedFile, MAX_DEPTH, MAX_SOURCE_FILES, ReadError, SharedZip,
    garbled_name, is_junk, local_time, name_from_bytes,
};

/// The most that one submission's archives add up to.
pub const MAX_INNER_BYTES: u64 = 128 << 20;
/// The most that a tar archive which is a whole source unpacks to.
const MAX_SOURCE_TAR_BYTES: u64 = 1 << 30;
/// The most that is read of a zip to list it.
const MAX_INDEX_BYTES: u64 = 256 * MAX_SOURCE_FILES as u64;
/// The bit by which a zip says that a name is UTF-8.
const UTF8_FLAG: u16 = 1 << 11;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ArchiveKind {
    Zip,
    Tar,
    /// One that is known for an archive, but not opened.
    Other,
}

const ENDINGS: [(ArchiveKind, &[&str]); 3] = [
    (ArchiveKind::Zip, &[".zip"]),
    (ArchiveKind::Tar, &[".tar.gz", ".tgz", ".tar"]),
    (
        ArchiveKind::Other,
        &[
            ".tar.bz2", ".tar.xz", ".tar.zst", ".tbz2", ".tbz", ".txz", ".rar", ".7z", ".gz",
            ".bz2", ".xz", ".zst", ".zipx",
        ],
    ),
];

/// An archive's kind, and its path without the ending.
pub fn split_ending(path: &str) -> Option<(ArchiveKind, &str)> {
    let stem = |ending: &&str| {
        let (stem, rest) = path.split_at_checked(path.len().checked_sub(ending.len())?)?;
        rest.eq_ignore_ascii_case(ending).then_some(stem)
    };
    ENDINGS.iter().find_map(|(kind, endings)| Some((*kind, endings.iter().find_map(stem)?)))
}

pub fn kind(path: &str) -> Option<ArchiveKind> {
    split_ending(path).map(|(kind, _)| kind)
}

pub fn can_open(path: &str) -> bool {
    matches!(kind(path), Some(ArchiveKind::Zip | ArchiveKind::Tar))
}

/// What an archive that is a whole source holds.
pub fn list_source(path: &Path) -> Result<Vec<ListedFile>, ReadError> {
    let file = BufReader::new(File::open(path)?);
    match kind(&path.to_string_lossy()) {
        Some(ArchiveKind::Zip) => list_zip(Box::new(file)),
        Some(ArchiveKind::Tar) => list_tar(file, &mut { MAX_SOURCE_TAR_BYTES })?
            .ok_or(ReadError::ArchivesTooLarge { most_bytes: MAX_SOURCE_TAR_BYTES }),
        _ => Err(ReadError::OtherArchive),
    }
}

/// What an archive within a source holds. The memory that it takes is taken from `left`.
pub fn list_inner(file: &ListedFile, left: &mut u64) -> Result<Vec<ListedFile>, ReadError> {
    let too_large = || ReadError::ArchivesTooLarge { most_bytes: MAX_INNER_BYTES };
    match kind(&file.path) {
        Some(ArchiveKind::Zip) => {
            list_zip(Box::new(Cursor::new(file.read(left)?.ok_or_else(too_large)?)))
        }
        Some(ArchiveKind::Tar) => {
            let packed = file.read(left)?.ok_or_else(too_large)?;
            list_tar(&packed[..], left)?.ok_or_else(too_large)
        }
        _ => Err(ReadError::OtherArchive),
    }
}

/// A zip's bytes, of which only so many may be read.
struct LimitedReader {
    bytes: Box<dyn ArchiveBytes>,
    left: Arc<AtomicU64>,
}

impl Read for LimitedReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read(buffer)?;
        let left = self.left.load(Ordering::Relaxed).saturating_sub(count as u64);
        self.left.store(left, Ordering::Relaxed);
        match left {
            0 => Err(io::Error::other("it is damaged or cut short, or has too many files")),
            _ => Ok(count),
        }
    }
}

impl Seek for LimitedReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.bytes.seek(to)
    }
}

fn open_zip(mut bytes: Box<dyn ArchiveBytes>) -> Result<SharedZip, ReadError> {
    let mut start = Vec::new();
    bytes.by_ref().take(4).read_to_end(&mut start)?;
    // The library tries every index that it finds, from the end, which can take quadratic time.
    let enough = 2 * bytes.seek(SeekFrom::End(0))? + (16 << 10);
    let left = Arc::new(AtomicU64::new(enough.min(MAX_INDEX_BYTES)));
    let limited: Box<dyn ArchiveBytes> = Box::new(LimitedReader { bytes, left: Arc::clone(&left) });
    let archive = ZipArchive::new(limited)?;
    left.store(u64::MAX, Ordering::Relaxed);
    // In a download that was cut short, the index that it finds is that of some student's zip.
    match archive.offset() > 0 && start == b"PK\x03\x04" {
        true => Err(ReadError::DamagedZip),
        false => Ok(Arc::new(Mutex::new(archive))),
    }
}

fn list_zip(bytes: Box<dyn ArchiveBytes>) -> Result<Vec<ListedFile>, ReadError> {
    let shared = open_zip(bytes)?;
    let archive = shared.lock();
    if archive.len() > MAX_SOURCE_FILES {
        return Err(ReadError::TooManyFiles);
    }
    // Many programs write UTF-8 names without saying so. Where one name is not UTF-8, another
    // that looks like it may do so by chance.
    let all_are_utf8 = archive.file_names_raw().all(|name| str::from_utf8(name).is_ok());
    let mut files = Vec::new();
    for index in 0..archive.len() {
        let file = archive.by_index_data(index)?;
        let name = match all_are_utf8 || file.flags().as_u16() & UTF8_FLAG != 0 {
            true => name_from_bytes(file.name_raw()),
            false => garbled_name(file.name_raw()),
        };
        let content = match () {
            _ if file.is_symlink() => FileContent::Refused(ReadError::Link),
            _ if name.ends_with(['/', '\\']) => FileContent::Folder,
            _ => FileContent::Zipped(shared.clone(), index),
        };
        let modified = file.last_modified().and_then(|at| {
            let [month, day, hour, minute, second] =
                [at.month(), at.day(), at.hour(), at.minute(), at.second()].map(u8::cast_signed);
            DateTime::new(at.year().cast_signed(), month, day, hour, minute, second, 0).ok()
        });
        files.extend(archived_file(&name, content, modified));
    }
    Ok(files)
}

/// `None` if it unpacks to more than `left`.
fn list_tar(
    mut packed: impl BufRead,
    left: &mut u64,
) -> Result<Option<Vec<ListedFile>>, ReadError> {
    // A browser may unpack the gzip and keep its ending.
    let unpacked: Box<dyn Read> = match packed.fill_buf()?.starts_with(b"\x1f\x8b") {
        true => Box::new(MultiGzDecoder::new(packed)),
        false => Box::new(packed),
    };
    let mut limited = unpacked.take(*left + 1);
    let files = read_tar(&mut limited);
    *left = limited.limit().saturating_sub(1);
    if limited.limit() == 0 { Ok(None) } else { files.map(Some) }
}

fn read_tar(unpacked: &mut impl Read) -> Result<Vec<ListedFile>, ReadError> {
    let damaged = |_| ReadError::DamagedTar;
    let (mut archive, mut files) = (tar::Archive::new(&mut *unpacked), Vec::new());
    for entry in archive.entries().map_err(damaged)? {
        let mut entry = entry.map_err(damaged)?;
        if files.len() == MAX_SOURCE_FILES {
            return Err(ReadError::TooManyFiles);
        }
        let content = match entry.header().entry_type() {
            tar::EntryType::XGlobalHeader => continue,
            tar::EntryType::Directory => FileContent::Folder,
            tar::EntryType::Symlink | tar::EntryType::Link => FileContent::Refused(ReadError::Link),
            tar::EntryType::Regular => {
                let mut bytes = Vec::new();
                if entry.read_to_end(&mut bytes).map_err(damaged)? as u64 != entry.size() {
                    return Err(ReadError::DamagedTar);
                }
                FileContent::Memory(bytes.into())
            }
            _ => FileContent::Refused(ReadError::NotAFile),
        };
        let modified = entry.header().mtime().ok().and_then(local_time);
        files.extend(archived_file(&name_from_bytes(&entry.path_bytes()), content, modified));
    }
    // Gzip's checksum comes after the last file.
    io::copy(unpacked, &mut io::sink()).map_err(damaged)?;
    Ok(files)
}

/// The file that an archive calls `name`, unless it is junk.
pub fn archived_file(
    name: &str,
    content: FileContent,
    modified: Option<DateTime>,
) -> Option<ListedFile> {
    let name = name.replace('\\', "/");
    let parts: Vec<&str> = name.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    let leaves = parts.contains(&"..") || name.starts_with('/') || name.get(1..3) == Some(":/");
    let content = match () {
        _ if parts.is_empty() => return None,
        _ if leaves => FileContent::Refused(ReadError::PathLeaves),
        _ if parts.iter().any(|part| is_junk(part)) => return None,
        _ if parts.len() > MAX_DEPTH => FileContent::Refused(ReadError::TooDeep),
        _ => content,
    };
    // Such a path is nobody's, and must not pass for a folder of its own.
    let is_stray = leaves && (parts[0] == ".." || !name.starts_with(parts[0]));
    let path = if is_stray { name.replace('/', "\\") } else { parts.join("/") };
    Some(ListedFile { path, content, modified })
}
