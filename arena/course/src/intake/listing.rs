//! Lists a folder or a zip. Nothing is read until it is asked for, and nothing is ever extracted
//! to disk, so a path in a zip is only a name.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use agon_runner::bots::{is_code, is_junk};
use agon_tournament::STORE_FILE;
use parking_lot::Mutex;
use unicode_normalization::UnicodeNormalization;
use zip::ZipArchive;
use zip::result::{ZipError, ZipResult};

use super::lms::MOODLE_MARK;

/// The most files and folders in one source.
const MAX_ITEMS: usize = 200_000;
/// The deepest that folders nest.
const MAX_DEPTH: usize = 32;
/// The most that one submission's zips add up to.
pub const MAX_INNER_ZIP_BYTES: u64 = 128 << 20;

/// The most that is read of a zip to list it.
const MAX_INDEX_BYTES: u64 = 256 * MAX_ITEMS as u64;

const CUT_SHORT: &str = "it is not a zip, or is cut short; download or zip it again";
const LINK: &str = "it is a link, and links are never followed";

trait Bytes: Read + Seek + Send {}
impl<T: Read + Seek + Send> Bytes for T {}
type Archive = Arc<Mutex<ZipArchive<Rationed>>>;

/// A zip's bytes, of which only so many may be read.
struct Rationed {
    bytes: Box<dyn Bytes>,
    left: Arc<AtomicU64>,
}

impl Read for Rationed {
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

impl Seek for Rationed {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.bytes.seek(to)
    }
}

#[derive(Clone)]
enum Content {
    Disk(PathBuf),
    Zipped(Archive, usize),
    Folder,
    /// Why it is not read.
    Refused(String),
}

#[derive(Clone)]
pub struct Item {
    /// Relative, with `/` between its parts.
    pub path: String,
    content: Content,
}

pub fn is_zip(path: &str) -> bool {
    Path::new(path).extension().is_some_and(|ending| ending.eq_ignore_ascii_case("zip"))
}

impl Item {
    pub fn is_folder(&self) -> bool {
        matches!(self.content, Content::Folder)
    }

    pub fn refusal(&self) -> Option<&str> {
        match &self.content {
            Content::Refused(why) => Some(why),
            _ => None,
        }
    }

    /// The file's bytes, or `None` if it has more than `left`, whatever size a zip claims for it.
    /// What was read is taken from `left`, even if it was read in vain.
    pub fn read(&self, left: &mut u64) -> Result<Option<Vec<u8>>, String> {
        let mut read = |file: &mut dyn Read, size: u64| {
            let (most, mut bytes) = (*left, Vec::new());
            if size > most {
                return Ok(None);
            }
            let outcome = file.take(most + 1).read_to_end(&mut bytes);
            *left = most.saturating_sub(bytes.len() as u64);
            outcome.map(|size| (size as u64 <= most).then_some(bytes))
        };
        match &self.content {
            Content::Disk(path) => File::open(path)
                .and_then(|file| read(&mut &file, file.metadata()?.len()))
                .map_err(unreadable),
            Content::Zipped(archive, index) => {
                let mut archive = archive.lock();
                let mut file = archive.by_index(*index).map_err(zip_problem)?;
                let size = file.size();
                read(&mut file, size).map_err(unreadable)
            }
            Content::Folder => Err("it is a folder".to_owned()),
            Content::Refused(why) => Err(why.clone()),
        }
    }

    /// The text of a small file, if it can be read.
    pub fn text(&self, mut most: u64) -> Option<String> {
        Some(agon_runner::text::decode(&self.read(&mut most).ok()??))
    }

    /// What this zip holds. Its size is taken from `left`.
    pub fn unzip(&self, left: &mut u64) -> Result<Vec<Item>, String> {
        let too_large = || format!("zips may add up to {} MB", MAX_INNER_ZIP_BYTES >> 20);
        of_zip(Box::new(Cursor::new(self.read(left)?.ok_or_else(too_large)?)))
    }
}

/// Moodle puts a student's name first, and those who have only one name often have `.` as the other.
fn is_litter(name: &str) -> bool {
    is_junk(name) && (name.starts_with("._") || !name.contains(MOODLE_MARK))
}

fn unreadable(cause: io::Error) -> String {
    format!("it cannot be read: {cause}")
}

fn too_many() -> String {
    format!("it holds more than {MAX_ITEMS} files and folders")
}

fn zip_problem(error: ZipError) -> String {
    match error {
        ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => {
            "it has a password; zip it again without one".to_owned()
        }
        ZipError::Io(cause) => unreadable(cause),
        ZipError::InvalidArchive(_) => CUT_SHORT.to_owned(),
        other => format!("it cannot be unpacked ({other}); zip it again with the Deflate method"),
    }
}

pub fn of_zip_file(path: &Path) -> Result<Vec<Item>, String> {
    let file = File::open(path).map_err(unreadable)?;
    of_zip(Box::new(BufReader::new(file)))
}

fn open_zip(mut bytes: Box<dyn Bytes>) -> ZipResult<ZipArchive<Rationed>> {
    let mut start = Vec::new();
    bytes.by_ref().take(4).read_to_end(&mut start)?;
    // The library tries every index that it finds, from the end, which can take quadratic time.
    let enough = 2 * bytes.seek(SeekFrom::End(0))? + (16 << 10);
    let left = Arc::new(AtomicU64::new(enough.min(MAX_INDEX_BYTES)));
    let archive = ZipArchive::new(Rationed { bytes, left: Arc::clone(&left) })?;
    left.store(u64::MAX, Ordering::Relaxed);
    // In a download that was cut short, the index that it finds is that of some student's zip.
    match archive.offset() > 0 && start == b"PK\x03\x04" {
        true => Err(ZipError::InvalidArchive(CUT_SHORT.into())),
        false => Ok(archive),
    }
}

fn of_zip(bytes: Box<dyn Bytes>) -> Result<Vec<Item>, String> {
    let shared: Archive = Arc::new(Mutex::new(open_zip(bytes).map_err(zip_problem)?));
    let mut archive = shared.lock();
    if archive.len() > MAX_ITEMS {
        return Err(too_many());
    }
    let mut items = Vec::new();
    for index in 0..archive.len() {
        let file = archive.by_index_raw(index).map_err(zip_problem)?;
        // Many programs write UTF-8 names without saying so; macOS splits off their accents.
        let decoded = file.name().map_err(zip_problem)?;
        let name = str::from_utf8(file.name_raw()).unwrap_or(&decoded);
        let name: String = name.replace('\\', "/").nfc().collect();
        let parts: Vec<&str> = name.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        let leaves = parts.contains(&"..") || name.starts_with('/') || name.get(1..3) == Some(":/");
        let content = match () {
            _ if parts.is_empty() => continue,
            _ if leaves => Content::Refused("its path leaves the submission".to_owned()),
            _ if parts.iter().any(|part| is_litter(part)) => continue,
            _ if parts.len() > MAX_DEPTH => too_deep(),
            _ if file.is_symlink() => Content::Refused(LINK.to_owned()),
            _ if name.ends_with('/') => Content::Folder,
            _ => Content::Zipped(shared.clone(), index),
        };
        // Such a path is nobody's, and must not pass for a folder of its own.
        let is_stray = leaves && (parts[0] == ".." || !name.starts_with(parts[0]));
        let path = if is_stray { name.replace('/', "\\") } else { parts.join("/") };
        items.push(Item { path, content });
    }
    Ok(items)
}

fn too_deep() -> Content {
    Content::Refused(format!("it lies more than {MAX_DEPTH} folders deep"))
}

/// Whether it is a tournament's folder, and not that of a student who ran one beside their bot.
fn is_output(entry: &walkdir::DirEntry) -> bool {
    let inside = || walkdir::WalkDir::new(entry.path()).into_iter().flatten();
    entry.file_type().is_dir()
        && entry.path().join(STORE_FILE).exists()
        && !inside().any(|it| is_code(&it.file_name().to_string_lossy()))
}

pub fn of_folder(root: &Path, except: &[PathBuf]) -> Result<Vec<Item>, String> {
    let root = root.canonicalize().map_err(unreadable)?;
    let is_wanted = |entry: &walkdir::DirEntry| {
        !is_litter(&entry.file_name().to_string_lossy())
            && !except.iter().any(|path| path == entry.path())
            && !is_output(entry)
    };
    let relative = |path: &Path| {
        let parts = path.strip_prefix(&root).unwrap_or(path).iter();
        parts.map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/").nfc().collect()
    };
    let walk = walkdir::WalkDir::new(&root).min_depth(1).max_depth(MAX_DEPTH + 1);
    let mut items = Vec::new();
    for entry in walk.into_iter().filter_entry(is_wanted) {
        if items.len() == MAX_ITEMS {
            return Err(too_many());
        }
        items.push(match entry {
            Ok(entry) => Item {
                path: relative(entry.path()),
                content: match entry.file_type() {
                    _ if entry.depth() > MAX_DEPTH => too_deep(),
                    kind if kind.is_symlink() => Content::Refused(LINK.to_owned()),
                    kind if kind.is_dir() => Content::Folder,
                    kind if kind.is_file() => Content::Disk(entry.into_path()),
                    _ => Content::Refused("it is not an ordinary file".to_owned()),
                },
            },
            Err(error) if error.depth() == 0 => return Err(unreadable(error.into())),
            Err(error) => Item {
                path: relative(error.path().unwrap_or(&root)),
                content: Content::Refused(unreadable(error.into())),
            },
        });
    }
    Ok(items)
}

/// A file or a folder at the top of a listing.
#[derive(Clone)]
pub struct Unit {
    pub name: String,
    pub is_folder: bool,
    /// The file itself, or what the folder holds, with paths from there.
    pub items: Vec<Item>,
}

impl Unit {
    pub fn is_zip(&self) -> bool {
        !self.is_folder && is_zip(&self.name)
    }

    pub fn may_hold_a_bot(&self) -> bool {
        let is_readable = || self.items[0].refusal().is_none();
        self.is_folder || (is_code(&self.name) || self.is_zip()) && is_readable()
    }

    /// Its items, with paths from the top of the listing.
    pub fn items_from_above(&self) -> Vec<Item> {
        let prefix = if self.is_folder { format!("{}/", self.name) } else { String::new() };
        let moved = |item: &Item| Item { path: format!("{prefix}{}", item.path), ..item.clone() };
        self.items.iter().map(moved).collect()
    }
}

/// Groups items by the first part of their paths, in order of name.
pub fn units(mut items: Vec<Item>) -> Vec<Unit> {
    items.sort_by(|a, b| a.path.cmp(&b.path));
    let mut units = BTreeMap::<(String, bool), Vec<Item>>::new();
    for item in items {
        let (key, inner) = match item.path.split_once('/') {
            Some((top, rest)) => ((top.to_owned(), true), Some(rest.to_owned())),
            None if item.is_folder() => ((item.path, true), None),
            None => ((item.path.clone(), false), Some(item.path)),
        };
        let inner = inner.map(|path| Item { path, content: item.content });
        units.entry(key).or_default().extend(inner);
    }
    units.into_iter().map(|((name, is_folder), items)| Unit { name, is_folder, items }).collect()
}
