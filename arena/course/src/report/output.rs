//! Writes the report's files, and keeps a list of them. The next report deletes just those, so
//! that no stale page stays published and nothing that the teacher wrote or edited is lost.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Component, Path, PathBuf};

use agon_core::listed;
use parking_lot::Mutex;

use super::ReportError;

const MANIFEST: &str = ".report-files";
const KEPT: &str = "kept";

pub struct Output {
    folder: PathBuf,
    /// A line with each file's name before it is begun, and one with its hash too once it is whole.
    manifest: Mutex<File>,
    kept: Mutex<Vec<PathBuf>>,
}

pub fn failure_at(path: &Path) -> impl Fn(io::Error) -> ReportError + Copy {
    move |cause| ReportError::Write { path: path.to_owned(), cause }
}

fn hash_of(path: &Path) -> io::Result<String> {
    Ok(blake3::Hasher::new().update_reader(File::open(path)?)?.finalize().to_string())
}

/// Moves a file that somebody wrote or edited out of the report's way, and says where to.
fn keep(folder: &Path, name: &str) -> io::Result<PathBuf> {
    let mut places = (1..).map(|number: u32| folder.join(format!("{KEPT}/{number}/{name}")));
    let place = places.find(|place| !place.exists()).expect("numbers do not run out");
    fs::create_dir_all(place.parent().unwrap_or(folder))?;
    fs::rename(folder.join(name), &place)?;
    Ok(place)
}

impl Output {
    /// Deletes the previous report.
    pub fn replace(folder: &Path) -> Result<Output, ReportError> {
        let path = folder.join(MANIFEST);
        let previous = fs::read_to_string(&path).unwrap_or_default();
        let previous: BTreeMap<&str, &str> =
            previous.lines().map(|line| line.split_once('\t').unwrap_or((line, ""))).collect();
        let is_inside = |name: &str| {
            Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
        };
        let (mut folders, mut kept) = (BTreeSet::new(), Vec::new());
        for (name, hash) in previous {
            let file = folder.join(name);
            if !is_inside(name) || !file.is_file() {
                continue;
            }
            let failure = failure_at(&file);
            if hash.is_empty() || hash_of(&file).map_err(failure)? == hash {
                fs::remove_file(&file).map_err(failure)?;
            } else {
                kept.push(keep(folder, name).map_err(failure)?);
            }
            folders.extend(Path::new(name).ancestors().skip(1).filter(|up| *up != Path::new("")));
        }
        for emptied in folders.into_iter().rev() {
            // This fails, as it should, where somebody else's file is left.
            let _ = fs::remove_dir(folder.join(emptied));
        }
        let manifest = File::create(&path).map_err(failure_at(&path))?;
        Ok(Output { folder: folder.to_owned(), manifest: manifest.into(), kept: kept.into() })
    }

    /// Where the files went that were not the report's to overwrite.
    pub fn note(&self) -> Option<String> {
        let kept = self.kept.lock();
        let places = listed(kept.iter().map(|place| place.display()), 5);
        (!kept.is_empty()).then(|| format!("Your edits, kept:  {places}"))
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
        let failure = failure_at(&path);
        let list = |line: String| self.manifest.lock().write_all(line.as_bytes()).map_err(failure);
        if path.exists() {
            self.kept.lock().push(keep(&self.folder, name).map_err(failure)?);
        }
        list(format!("{name}\n"))?;
        fs::create_dir_all(path.parent().unwrap_or(&self.folder)).map_err(failure)?;
        let mut file = BufWriter::new(File::create(&path).map_err(failure)?);
        let written =
            fill(&mut file).and_then(|it| it.and_then(|()| file.flush()).map_err(failure));
        if written.is_err() {
            // Half a list of grades would upload as if it were whole.
            let _ = fs::remove_file(&path);
        }
        written?;
        list(format!("{name}\t{}\n", hash_of(&path).map_err(failure)?))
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
