//! Lists a folder, and groups a listing by the files and folders at its top.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use agon_runner::bots::is_code;
use agon_tournament::STORE_FILE;

use super::archives;
use super::listed_file::{
    FileContent, ListedFile, MAX_DEPTH, MAX_SOURCE_FILES, ReadError, is_junk, local_time,
    name_from_bytes,
};

/// Whether it is a tournament's folder, and not that of a student who ran one beside their bot.
fn is_output(entry: &walkdir::DirEntry) -> bool {
    let inside = || walkdir::WalkDir::new(entry.path()).into_iter().flatten();
    entry.file_type().is_dir()
        && entry.path().join(STORE_FILE).exists()
        && !inside().any(|it| is_code(&it.file_name().to_string_lossy()))
}

pub fn of_folder(root: &Path, except: &[PathBuf]) -> Result<Vec<ListedFile>, ReadError> {
    let root = root.canonicalize()?;
    let is_wanted = |entry: &walkdir::DirEntry| {
        !is_junk(&entry.file_name().to_string_lossy())
            && !except.iter().any(|path| path == entry.path())
            && !is_output(entry)
    };
    let relative = |path: &Path| {
        let parts = path.strip_prefix(&root).unwrap_or(path).iter();
        Vec::from_iter(parts.map(|part| name_from_bytes(part.as_encoded_bytes()))).join("/")
    };
    let modified = |entry: &walkdir::DirEntry| {
        let time = entry.metadata().ok()?.modified().ok()?;
        local_time(time.duration_since(UNIX_EPOCH).ok()?.as_secs())
    };
    let walk = walkdir::WalkDir::new(&root).min_depth(1).max_depth(MAX_DEPTH + 1);
    let mut files = Vec::new();
    for entry in walk.into_iter().filter_entry(is_wanted) {
        if files.len() == MAX_SOURCE_FILES {
            return Err(ReadError::TooManyFiles);
        }
        files.push(match entry {
            Ok(entry) => ListedFile {
                path: relative(entry.path()),
                modified: modified(&entry),
                content: match entry.file_type() {
                    _ if entry.depth() > MAX_DEPTH => FileContent::Refused(ReadError::TooDeep),
                    kind if kind.is_symlink() => FileContent::Refused(ReadError::Link),
                    kind if kind.is_dir() => FileContent::Folder,
                    kind if kind.is_file() => FileContent::Disk(entry.into_path()),
                    _ => FileContent::Refused(ReadError::NotAFile),
                },
            },
            Err(error) if error.depth() == 0 => return Err(io::Error::from(error).into()),
            Err(error) => ListedFile {
                path: relative(error.path().unwrap_or(&root)),
                modified: None,
                content: FileContent::Refused(io::Error::from(error).into()),
            },
        });
    }
    Ok(files)
}

/// A file or a folder at the top of a listing.
#[derive(Clone)]
pub struct FileOrFolder {
    pub name: String,
    pub is_folder: bool,
    /// The file itself, or what the folder holds, with paths from there.
    pub files: Vec<ListedFile>,
}

impl FileOrFolder {
    pub fn is_readable_archive(&self) -> bool {
        !self.is_folder && archives::can_open(&self.name)
    }

    pub fn may_hold_a_bot(&self) -> bool {
        let is_readable = || self.files[0].refusal().is_none();
        self.is_folder
            || (is_code(&self.name) || archives::kind(&self.name).is_some()) && is_readable()
    }

    /// Its files, with paths from the top of the listing.
    pub fn files_from_above(&self) -> Vec<ListedFile> {
        self.files_as(&self.name)
    }

    /// The same, were it called `name`.
    pub fn files_as(&self, name: &str) -> Vec<ListedFile> {
        let moved = |file: &ListedFile| ListedFile {
            path: if self.is_folder { format!("{name}/{}", file.path) } else { name.to_owned() },
            ..file.clone()
        };
        self.files.iter().map(moved).collect()
    }

    /// What is at the top of this folder or archive.
    pub fn open(&self) -> Result<Vec<FileOrFolder>, ReadError> {
        Ok(top_level(match self.is_folder {
            true => self.files.clone(),
            false => archives::list_inner(&self.files[0], &mut { archives::MAX_INNER_BYTES })?,
        }))
    }
}

/// Groups files by the first part of their paths, in order of name.
pub fn top_level(mut files: Vec<ListedFile>) -> Vec<FileOrFolder> {
    files.sort_by(|a, b| a.path.cmp(&b.path));
    let mut groups = BTreeMap::<(String, bool), Vec<ListedFile>>::new();
    for file in files {
        let (key, inner) = match file.path.split_once('/') {
            Some((top, rest)) => ((top.to_owned(), true), Some(rest.to_owned())),
            None => {
                let inner = (!file.is_folder()).then(|| file.path.clone());
                ((file.path.clone(), file.is_folder()), inner)
            }
        };
        groups.entry(key).or_default().extend(inner.map(|path| ListedFile { path, ..file }));
    }
    let group = |((name, is_folder), files)| FileOrFolder { name, is_folder, files };
    groups.into_iter().map(group).collect()
}
