//! Writes a report's files, and keeps a list of them.
//!
//! A file is written beside its place and then renamed, so it is whole even if the program is
//! killed or the disk is full. A file that would not change is left alone. What an earlier report
//! wrote and this one does not is deleted, and nothing that the teacher wrote or edited is lost.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use agon_core::listed;
use agon_runner::disk::write_whole;
use parking_lot::Mutex;
use serde::Serialize;

use super::ReportError;

/// Each line has a file's name, its hash, and the hash of what it was made from. Lines are added
/// before a file is put in place, and the list is tidied at the end. A name alone is a file that
/// was begun.
const MANIFEST: &str = ".report-files";
const KEPT: &str = "kept";

/// Another build may make other files of the same inputs.
pub static BUILD: LazyLock<String> = LazyLock::new(|| {
    let program = std::env::current_exe().and_then(fs::metadata).ok();
    format!("{:?}", (env!("CARGO_PKG_VERSION"), program.map(|it| (it.len(), it.modified().ok()))))
});

#[derive(Clone, Default, PartialEq)]
struct FileVersion {
    hash: String,
    /// Empty if the file's inputs are not known.
    inputs: String,
}

pub struct Output {
    folder: PathBuf,
    manifest_path: PathBuf,
    /// The manifest as it was found, and what it says that each file may hold.
    earlier_text: String,
    earlier: BTreeMap<String, Vec<FileVersion>>,
    /// Opened once something changes.
    manifest: Mutex<Option<File>>,
    current: Mutex<BTreeMap<String, FileVersion>>,
    kept: Mutex<Vec<PathBuf>>,
}

pub fn failure_at(path: &Path) -> impl Fn(io::Error) -> ReportError + Copy {
    move |cause| ReportError::Write { path: path.to_owned(), cause }
}

/// `None` if there is no such file.
fn hash_of(path: &Path) -> io::Result<Option<String>> {
    if !path.is_file() {
        return Ok(None);
    }
    Ok(Some(blake3::Hasher::new().update_reader(File::open(path)?)?.finalize().to_string()))
}

fn manifest_line(name: &str, FileVersion { hash, inputs }: &FileVersion) -> String {
    format!("{name}\t{hash}\t{inputs}\n")
}

impl Output {
    pub fn open(folder: &Path) -> Output {
        Output::with_manifest(folder, MANIFEST)
    }

    /// For files that are written apart from the report, and listed in the file called `manifest`.
    pub fn with_manifest(folder: &Path, manifest: &str) -> Output {
        let manifest_path = folder.join(manifest);
        let earlier_text = fs::read(&manifest_path).unwrap_or_default();
        let earlier_text = String::from_utf8_lossy(&earlier_text).into_owned();
        let mut earlier = BTreeMap::<_, Vec<_>>::new();
        // A last line without its end was cut short.
        for line in earlier_text.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n')) {
            let mut fields = line.split('\t').map(str::to_owned);
            let [name, hash, inputs] = [(); 3].map(|()| fields.next().unwrap_or_default());
            if Path::new(&name).components().all(|part| matches!(part, Component::Normal(_))) {
                let versions = earlier.entry(name).or_default();
                versions.retain(|version: &FileVersion| !version.hash.is_empty());
                versions.push(FileVersion { hash, inputs });
            }
        }
        let (manifest, current, kept) = Default::default();
        Output {
            folder: folder.to_owned(),
            manifest_path,
            earlier_text,
            earlier,
            manifest,
            current,
            kept,
        }
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<(), ReportError> {
        self.write_version(name, bytes.as_ref(), String::new())
    }

    /// Writes what `render` gives. It is not called if the file there was made from the same
    /// `inputs`, which must hold everything that the file's content depends on.
    pub fn render<B: AsRef<[u8]>>(
        &self,
        name: &str,
        inputs: &impl Serialize,
        render: impl FnOnce() -> Result<B, ReportError>,
    ) -> Result<(), ReportError> {
        let inputs = blake3::Hash::from(agon_runner::hash(&(&*BUILD, inputs))).to_string();
        let path = self.folder.join(name);
        if let Some(version) = self.versions(name).iter().rfind(|it| it.inputs == inputs)
            && hash_of(&path).map_err(failure_at(&path))?.as_ref() == Some(&version.hash)
        {
            self.current.lock().insert(name.to_owned(), version.clone());
            return Ok(());
        }
        self.write_version(name, render()?.as_ref(), inputs)
    }

    /// Writes a file through `fill`, whose inner error is a failure to write.
    pub fn stream(
        &self,
        name: &str,
        fill: impl FnOnce(&mut BufWriter<File>) -> Result<io::Result<()>, ReportError>,
    ) -> Result<(), ReportError> {
        self.replace(name, String::new(), fill)
    }

    /// The name and hash of each file that this report has in `folder` so far.
    pub fn files_in(&self, folder: &str) -> Vec<(String, String)> {
        let (start, current) = (format!("{folder}/"), self.current.lock());
        let inside =
            current.range(start.clone()..).take_while(|(name, _)| name.starts_with(&start));
        inside.map(|(name, version)| (name.clone(), version.hash.clone())).collect()
    }

    pub fn read(&self, name: &str) -> Result<Vec<u8>, ReportError> {
        let path = self.folder.join(name);
        fs::read(&path).map_err(failure_at(&path))
    }

    /// Takes away the earlier reports' files that this one has not written, and says where the
    /// files went that somebody had edited.
    ///
    /// The files and folders in `own` hold only what a report writes. Anything else in them is
    /// taken away too, since the list of files is lost when a folder is copied without hidden ones.
    pub fn finish(&self, own: &[&str]) -> Result<Option<String>, ReportError> {
        let current = self.current.lock();
        let found = own.iter().flat_map(|path| walkdir::WalkDir::new(self.folder.join(path)));
        let found = found.flatten().filter_map(|entry| {
            let name = entry.path().strip_prefix(&self.folder).ok()?.to_str()?;
            Some(name.replace(std::path::MAIN_SEPARATOR, "/"))
        });
        let all: BTreeSet<String> = found.chain(self.earlier.keys().cloned()).collect();
        let mut folders = BTreeSet::new();
        for name in all.iter().filter(|name| !current.contains_key(*name)) {
            let path = self.folder.join(name);
            let failure = failure_at(&path);
            match hash_of(&path).map_err(failure)? {
                None => continue,
                Some(hash) if self.wrote(name, &hash) => fs::remove_file(&path).map_err(failure)?,
                Some(_) => self.keep(name).map_err(failure)?,
            }
            folders.extend(Path::new(name).ancestors().skip(1).filter(|up| *up != Path::new("")));
        }
        for emptied in folders.into_iter().rev() {
            // This fails, as it should, where another file is left.
            let _ = fs::remove_dir(self.folder.join(emptied));
        }
        let text: String = current.iter().map(|(name, it)| manifest_line(name, it)).collect();
        if self.manifest.lock().take().is_some() || text != self.earlier_text {
            let path = &self.manifest_path;
            write_whole(path, text.as_bytes()).map_err(failure_at(path))?;
        }
        let kept = self.kept.lock();
        let places = listed(kept.iter().map(|place| place.display()), 5);
        Ok((!kept.is_empty()).then(|| format!("Your edits, kept:  {places}")))
    }

    fn versions(&self, name: &str) -> &[FileVersion] {
        self.earlier.get(name).map_or(&[], |versions| versions)
    }

    /// Whether an earlier report left the file with this hash.
    fn wrote(&self, name: &str, hash: &str) -> bool {
        self.versions(name).iter().any(|version| version.hash.is_empty() || version.hash == hash)
    }

    fn write_version(&self, name: &str, bytes: &[u8], inputs: String) -> Result<(), ReportError> {
        let (path, hash) = (self.folder.join(name), blake3::hash(bytes).to_string());
        if hash_of(&path).map_err(failure_at(&path))?.as_ref() != Some(&hash) {
            return self.replace(name, inputs, |file| Ok(file.write_all(bytes)));
        }
        self.current.lock().insert(name.to_owned(), FileVersion { hash, inputs });
        Ok(())
    }

    fn replace(
        &self,
        name: &str,
        inputs: String,
        fill: impl FnOnce(&mut BufWriter<File>) -> Result<io::Result<()>, ReportError>,
    ) -> Result<(), ReportError> {
        let (folder, file) = name.split_at(name.rfind('/').map_or(0, |at| at + 1));
        let draft_name = format!("{folder}.{file}.part");
        let (path, draft) = (self.folder.join(name), self.folder.join(&draft_name));
        let failure = failure_at(&path);
        fs::create_dir_all(self.folder.join(folder)).map_err(failure)?;
        self.list(&format!("{draft_name}\n")).map_err(failure)?;
        let mut file = BufWriter::new(File::create(&draft).map_err(failure)?);
        let filled = fill(&mut file).and_then(|it| it.and_then(|()| file.flush()).map_err(failure));
        drop(file);
        let placed = filled.and_then(|()| self.put_in_place(&draft, name, inputs).map_err(failure));
        // It is gone already if it was renamed.
        let _ = fs::remove_file(&draft);
        placed
    }

    fn put_in_place(&self, draft: &Path, name: &str, inputs: String) -> io::Result<()> {
        let path = self.folder.join(name);
        let version = FileVersion { hash: hash_of(draft)?.ok_or(io::ErrorKind::NotFound)?, inputs };
        let there = hash_of(&path)?;
        if there.as_ref() != Some(&version.hash) {
            self.list(&manifest_line(name, &version))?;
            if there.map_or(path.exists(), |hash| !self.wrote(name, &hash)) {
                self.keep(name)?;
            }
            fs::rename(draft, &path)?;
        }
        self.current.lock().insert(name.to_owned(), version);
        Ok(())
    }

    fn list(&self, line: &str) -> io::Result<()> {
        let mut manifest = self.manifest.lock();
        let file = match &mut *manifest {
            Some(file) => file,
            None => {
                let mut options = File::options();
                let mut file = options.create(true).append(true).open(&self.manifest_path)?;
                // This makes a line that was cut short into the name of no file.
                if !self.earlier_text.is_empty() && !self.earlier_text.ends_with('\n') {
                    file.write_all(b"?\n")?;
                }
                manifest.insert(file)
            }
        };
        file.write_all(line.as_bytes())
    }

    /// Moves a file that somebody wrote or edited out of the report's way.
    fn keep(&self, name: &str) -> io::Result<()> {
        let mut places =
            (1..).map(|number: u32| self.folder.join(format!("{KEPT}/{number}/{name}")));
        let place = places.find(|place| !place.exists()).expect("numbers do not run out");
        fs::create_dir_all(place.parent().unwrap_or(&self.folder))?;
        fs::rename(self.folder.join(name), &place)?;
        self.kept.lock().push(place);
        Ok(())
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
    use super::*;

    #[test]
    fn slugs_are_distinct_and_stay_in_their_folder() {
        let slugs = slugs(["Zoë Ö", "zoë-ö", "../..", "<b>", "AUX"]);
        assert_eq!(slugs, ["zoë-ö", "zoë-ö-2", "bot-", "b", "bot-aux"]);
    }

    fn names_in(folder: &Path) -> Vec<String> {
        let names = folder.read_dir().unwrap().map(|it| it.unwrap().file_name().into_string());
        Vec::from_iter(BTreeSet::from_iter(names.map(Result::unwrap)))
    }

    #[test]
    fn a_file_stays_whole_when_writing_fails_or_the_program_dies() {
        let folder = tempfile::tempdir().unwrap();
        let (folder, site) = (folder.path(), folder.path().join("site"));
        let first = Output::open(folder);
        first.write("site/a", "old").unwrap();
        first.finish(&[]).unwrap();

        let second = Output::open(folder);
        let half = |file: &mut BufWriter<File>| file.write_all(b"ne").and_then(|()| file.flush());
        let full = second
            .stream("site/a", |file| Ok(half(file).and(Err(io::ErrorKind::StorageFull.into()))));
        assert!(full.is_err());
        assert_eq!(names_in(&site), ["a"]);
        second.write("site/b", "of a report that never ended").unwrap();
        let die = || second.stream("site/a", |file| panic!("dies after {:?}", half(file)));
        assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(die)).is_err());
        assert_eq!(second.read("site/a").unwrap(), b"old");

        let third = Output::open(folder);
        third.write("site/c", "new").unwrap();
        assert_eq!(third.finish(&[]).unwrap(), None);
        assert_eq!(names_in(&site), ["c"]);
    }

    #[test]
    fn only_what_changed_is_rendered_and_written() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("page");
        // Whether it was rendered, and whether it was written.
        let run = |inputs: u8, text: &str| {
            let (output, mut rendered) = (Output::open(folder.path()), false);
            let render = || {
                rendered = true;
                Ok(text)
            };
            output.render("page", &inputs, render).unwrap();
            output.finish(&[]).unwrap();
            assert_eq!(fs::read_to_string(&path).unwrap(), text);
            let file = File::options().write(true).open(&path).unwrap();
            let written = file.metadata().unwrap().modified().unwrap() != std::time::UNIX_EPOCH;
            file.set_modified(std::time::UNIX_EPOCH).unwrap();
            (rendered, written)
        };
        assert_eq!(run(1, "one"), (true, true));
        assert_eq!(run(1, "one"), (false, false));
        assert_eq!(run(2, "one"), (true, false));
        assert_eq!(run(3, "three"), (true, true));
        fs::write(&path, "damaged").unwrap();
        assert_eq!(run(3, "three"), (true, true));
    }
}
