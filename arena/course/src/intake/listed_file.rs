//! One file of a folder or an archive, which is read only when it is asked for.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::PathBuf;
use std::sync::Arc;

use jiff::civil::DateTime;
use parking_lot::Mutex;
use unicode_normalization::UnicodeNormalization;
use zip::ZipArchive;
use zip::result::ZipError;

/// The most files and folders in one source.
pub const MAX_SOURCE_FILES: usize = 200_000;
/// The deepest that folders nest.
pub const MAX_DEPTH: usize = 32;

/// Stands in a name before each byte that is not UTF-8.
const GARBLED: char = char::REPLACEMENT_CHARACTER;

/// Why a file, a folder or an archive is not read.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ReadError {
    #[error("it cannot be read: {0}")]
    Io(Arc<io::Error>),
    #[error("it is a link, and links are never followed")]
    Link,
    #[error("it is not an ordinary file")]
    NotAFile,
    #[error("its path leaves the submission")]
    PathLeaves,
    #[error("it lies more than {MAX_DEPTH} folders deep")]
    TooDeep,
    #[error("it holds more than {MAX_SOURCE_FILES} files and folders")]
    TooManyFiles,
    #[error("archives may add up to {} MB", most_bytes >> 20)]
    ArchivesTooLarge { most_bytes: u64 },
    #[error("archives may nest {most} deep")]
    ArchivesTooDeep { most: usize },
    #[error("only zip and tar archives are opened; send it as a zip")]
    OtherArchive,
    #[error("it is not a zip, or is cut short; download or zip it again")]
    DamagedZip,
    #[error("it is not a tar archive, or is cut short; download or pack it again")]
    DamagedTar,
    #[error("it has a password; zip it again without one")]
    Password,
    #[error("it cannot be unpacked ({0}); zip it again with the Deflate method")]
    Compression(Arc<io::Error>),
}

impl From<io::Error> for ReadError {
    fn from(cause: io::Error) -> ReadError {
        ReadError::Io(Arc::new(cause))
    }
}

impl From<ZipError> for ReadError {
    fn from(error: ZipError) -> ReadError {
        match error {
            ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => ReadError::Password,
            ZipError::Io(cause) => cause.into(),
            ZipError::InvalidArchive(_) => ReadError::DamagedZip,
            other => ReadError::Compression(Arc::new(other.into())),
        }
    }
}

pub trait ArchiveBytes: Read + Seek + Send {}
impl<T: Read + Seek + Send> ArchiveBytes for T {}
pub type SharedZip = Arc<Mutex<ZipArchive<Box<dyn ArchiveBytes>>>>;

#[derive(Clone)]
pub enum FileContent {
    Disk(PathBuf),
    Zipped(SharedZip, usize),
    /// A tar archive has no index, so its files are read as it is listed.
    Memory(Arc<[u8]>),
    Folder,
    Refused(ReadError),
}

#[derive(Clone)]
pub struct ListedFile {
    /// Relative, with `/` between its parts.
    pub path: String,
    pub content: FileContent,
    /// In local time, which is all that a zip keeps.
    pub modified: Option<DateTime>,
}

impl ListedFile {
    pub fn is_folder(&self) -> bool {
        matches!(self.content, FileContent::Folder)
    }

    pub fn refusal(&self) -> Option<&ReadError> {
        match &self.content {
            FileContent::Refused(why) => Some(why),
            _ => None,
        }
    }

    /// The file's bytes, or `None` if it has more than `left`, whatever size a zip claims for it.
    /// What was read is taken from `left`, even if it was read in vain.
    pub fn read(&self, left: &mut u64) -> Result<Option<Vec<u8>>, ReadError> {
        let mut read = |file: &mut dyn Read, size: u64| {
            let (most, mut bytes) = (*left, Vec::new());
            if size > most {
                return Ok(None);
            }
            let outcome = file.take(most + 1).read_to_end(&mut bytes);
            *left = most.saturating_sub(bytes.len() as u64);
            Ok((outcome? as u64 <= most).then_some(bytes))
        };
        match &self.content {
            FileContent::Disk(path) => {
                let file = File::open(path)?;
                read(&mut &file, file.metadata()?.len())
            }
            FileContent::Zipped(archive, index) => {
                let mut archive = archive.lock();
                let mut file = archive.by_index(*index)?;
                let size = file.size();
                // An unknown method of compression shows only once the file is read.
                read(&mut file, size).map_err(|error| match error {
                    ReadError::Io(cause) if cause.kind() == io::ErrorKind::Unsupported => {
                        ReadError::Compression(cause)
                    }
                    other => other,
                })
            }
            FileContent::Memory(bytes) => read(&mut &bytes[..], bytes.len() as u64),
            FileContent::Folder => Err(ReadError::NotAFile),
            FileContent::Refused(why) => Err(why.clone()),
        }
    }

    /// The text of a small file, if it can be read.
    pub fn text(&self, mut most: u64) -> Option<String> {
        Some(agon_runner::text::decode(&self.read(&mut most).ok()??))
    }
}

/// A file's name as text. macOS splits off accents, which are put back.
pub fn name_from_bytes(bytes: &[u8]) -> String {
    str::from_utf8(bytes).map_or_else(|_| garbled_name(bytes), |name| name.nfc().collect())
}

/// A name in an unknown encoding. It keeps each byte's number, so that two names stay two.
pub fn garbled_name(bytes: &[u8]) -> String {
    let spell = |(at, &byte): (usize, &u8)| {
        // In several Asian encodings, the second byte of a letter can be that of a backslash.
        let is_in_letter = byte == b'\\' && at > 0 && !bytes[at - 1].is_ascii();
        match byte.is_ascii() && !is_in_letter {
            true => char::from(byte).to_string(),
            false => format!("{GARBLED}{byte:02X}"),
        }
    };
    bytes.iter().enumerate().map(spell).collect()
}

/// Whether some of a name's letters are unknown.
pub fn is_garbled(name: &str) -> bool {
    name.contains(GARBLED)
}

/// The local time at which a file was changed, to the second.
pub fn local_time(seconds: u64) -> Option<DateTime> {
    let time = jiff::Timestamp::from_second(seconds.try_into().ok()?).ok()?;
    Some(jiff::tz::TimeZone::system().to_datetime(time))
}

/// Stands in the name of each folder or file of a Moodle download.
pub const MOODLE_MARK: &str = "_assignsubmission_";

/// Whether a system or a tool left it behind. Moodle puts a student's name first, and those who
/// have only one name often have `.` as the other.
pub fn is_junk(name: &str) -> bool {
    agon_runner::bots::is_junk(name) && (name.starts_with("._") || !name.contains(MOODLE_MARK))
}
