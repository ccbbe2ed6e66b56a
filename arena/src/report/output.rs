//! Writes the report's files, and keeps a list of them. The next report deletes just those, so
//! that no stale page stays published and nothing of the teacher's own is lost.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Component, Path, PathBuf};

use parking_lot::Mutex;

use super::ReportError;

const MANIFEST: &str = ".report-files";

/// Writes a file that is never seen in part, not even by shards that write it at once.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<(), ReportError> {
    let write = || {
        let mut draft =
            tempfile::NamedTempFile::new_in(Path::new(".").join(path).with_file_name(""))?;
        draft.write_all(bytes)?;
        draft.persist(path)?;
        Ok(())
    };
    write().map_err(|cause| ReportError::Write { path: path.to_owned(), cause })
}

pub struct Output {
    folder: PathBuf,
    manifest: Mutex<File>,
}

impl Output {
    /// Deletes the previous report.
    pub fn replace(folder: &Path) -> Result<Output, ReportError> {
        let path = folder.join(MANIFEST);
        let previous = fs::read_to_string(&path).unwrap_or_default();
        let is_inside = |file: &&Path| file.components().all(|c| matches!(c, Component::Normal(_)));
        let mut folders = BTreeSet::new();
        for file in
            previous.lines().filter(|line| !line.is_empty()).map(Path::new).filter(is_inside)
        {
            match fs::remove_file(folder.join(file)) {
                Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                    return Err(ReportError::Write { path: folder.join(file), cause });
                }
                _ => folders.extend(file.ancestors().skip(1).filter(|up| *up != Path::new(""))),
            }
        }
        for emptied in folders.into_iter().rev() {
            // This fails, as it should, where somebody else's file is left.
            let _ = fs::remove_dir(folder.join(emptied));
        }
        let manifest = File::create(&path).map_err(|cause| ReportError::Write { path, cause })?;
        Ok(Output { folder: folder.to_owned(), manifest: Mutex::new(manifest) })
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<(), ReportError> {
        self.stream(name, |file| Ok(file.write_all(bytes.as_ref())))
    }

    /// Writes a file through `fill`, whose inner error is a failure to write.
    pub fn stream(
        &self,
        name: &str,
        fill: impl FnOnce(&mut BufWriter<File>) -> Result<io::Result<()>, ReportError>,
    ) -> Result<(), ReportError> {
        let path = self.folder.join(name);
        let failure = |cause| ReportError::Write { path: path.clone(), cause };
        self.manifest.lock().write_all(format!("{name}\n").as_bytes()).map_err(failure)?;
        fs::create_dir_all(path.parent().unwrap_or(&self.folder)).map_err(failure)?;
        let mut file = BufWriter::new(File::create(&path).map_err(failure)?);
        let written =
            fill(&mut file).and_then(|it| it.and_then(|()| file.flush()).map_err(failure));
        if written.is_err() {
            // Half a list of grades would upload as if it were whole.
            let _ = fs::remove_file(&path);
        }
        written
    }
}

/// A name for a file or an address for each of `names`: distinct even where case is ignored.
pub fn slugs<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let mut taken = BTreeSet::new();
    let slug = |name: &str| {
        let lower = name.to_lowercase();
        let words: Vec<&str> = lower.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        let plain = words.into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
        let mut plain: String = plain.chars().take(50).collect();
        // Windows keeps these names for devices.
        let stem = plain.trim_end_matches(|c: char| c.is_ascii_digit());
        if ["", "con", "prn", "aux", "nul", "com", "lpt"].contains(&stem) {
            plain.insert_str(0, "bot-");
        }
        let mut numbered =
            std::iter::once(plain.clone()).chain((2..).map(|n| format!("{plain}-{n}")));
        numbered.find(|slug| taken.insert(slug.clone())).expect("numbers do not run out")
    };
    names.into_iter().map(slug).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn slugs_are_distinct_and_stay_in_their_folder() {
        let slugs = super::slugs(["Zoë Ö", "zoë-ö", "../..", "<b>", "AUX"]);
        assert_eq!(slugs, ["zoë-ö", "zoë-ö-2", "bot-", "b", "bot-aux"]);
    }
}
