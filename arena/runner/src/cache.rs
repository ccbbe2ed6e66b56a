//! A user's own cache on disk, which keeps compiled bots from one run to the next.
//!
//! A value is a file that is named after its key's hash, and begins with a hash of both. It appears
//! by renaming, so runs need no lock. A cache that cannot be used only costs time, so nothing here
//! fails.

use std::fs::{self, DirBuilder, File, Metadata};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use agon_scripting::BuildCache;

const MAX_BYTES: u64 = 512 << 20;
/// Even a tiny file takes a whole block.
const BLOCK_BYTES: u64 = 4096;

pub struct DiskCache {
    /// `None` if there is none that only this user can reach.
    folder: Option<PathBuf>,
    max_bytes: u64,
}

impl DiskCache {
    /// The cache in `agon/compiled` under `$XDG_CACHE_HOME`, or else under `~/.cache`.
    pub fn of_user() -> DiskCache {
        let chosen = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
        let usual = || Some(std::env::home_dir()?.join(".cache"));
        let top = chosen.filter(|path| path.is_absolute()).or_else(usual);
        DiskCache::new(top.map(|top| top.join("agon/compiled")), MAX_BYTES)
    }

    fn new(folder: Option<PathBuf>, max_bytes: u64) -> DiskCache {
        let is_usable = |folder: &PathBuf| {
            let mut builder = DirBuilder::new();
            #[cfg(unix)]
            std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
            builder.recursive(true).create(folder).is_ok()
                && folder.metadata().is_ok_and(|facts| is_private(&facts))
        };
        DiskCache { folder: folder.filter(is_usable), max_bytes }
    }

    /// Removes the files that were used longest ago, with any that a killed run left half written.
    fn shrink(&self) -> Option<()> {
        let files = self.folder.as_ref()?.read_dir().ok()?.flatten().filter_map(|file| {
            let facts = file.metadata().ok()?;
            Some((facts.modified().ok()?, facts.len().next_multiple_of(BLOCK_BYTES), file.path()))
        });
        let mut files: Vec<_> = files.collect();
        files.sort_unstable();
        let mut bytes = 0;
        for (_, size, path) in files.into_iter().rev() {
            bytes += size;
            if bytes > self.max_bytes {
                let _ = fs::remove_file(path);
            }
        }
        Some(())
    }
}

impl BuildCache for DiskCache {
    fn get(&self, key: &[u8]) -> Option<Vec<u8>> {
        let key = blake3::hash(key);
        let file = File::open(self.folder.as_ref()?.join(key.to_string())).ok()?;
        // Whoever may write above the folder could have swapped it since it was checked.
        file.metadata().ok().filter(is_private)?;
        let (mut seal, mut value) = ([0; blake3::OUT_LEN], Vec::new());
        (&file).read_exact(&mut seal).ok()?;
        (&file).take(self.max_bytes).read_to_end(&mut value).ok()?;
        let _ = file.set_modified(SystemTime::now());
        (blake3::keyed_hash(key.as_bytes(), &value) == seal).then_some(value)
    }

    fn put(&self, key: &[u8], value: &[u8]) {
        let Some(folder) = &self.folder else { return };
        let key = blake3::hash(key);
        let write = || {
            let mut draft = tempfile::NamedTempFile::new_in(folder)?;
            draft.write_all(blake3::keyed_hash(key.as_bytes(), value).as_bytes())?;
            draft.write_all(value)?;
            io::Result::Ok(draft.persist(folder.join(key.to_string()))?)
        };
        let _ = write();
        self.shrink();
    }
}

/// Whether this user owns the file, and nobody else may read or change it.
#[cfg(unix)]
#[allow(unsafe_code)]
fn is_private(facts: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    // SAFETY: the call takes no argument and cannot fail.
    facts.uid() == unsafe { libc::geteuid() } && facts.mode() & 0o077 == 0
}

#[cfg(not(unix))]
fn is_private(_: &Metadata) -> bool {
    true
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::PermissionsExt;
    use std::time::Duration;

    use super::*;

    fn with_cache(test: impl FnOnce(DiskCache, &dyn Fn(&[u8]) -> PathBuf)) {
        let top = tempfile::tempdir().unwrap();
        let folder = top.path().join("agon/compiled");
        let file = |key: &[u8]| folder.join(blake3::hash(key).to_string());
        test(DiskCache::new(Some(folder.clone()), 3 * BLOCK_BYTES), &file);
    }

    #[test]
    fn a_value_that_was_cut_short_changed_or_swapped_is_not_given() {
        with_cache(|cache, file| {
            cache.put(b"a", b"first");
            cache.put(b"b", b"other");
            assert_eq!(cache.get(b"a").unwrap(), b"first");
            let [whole, other] = [b"a", b"b"].map(|key| fs::read(file(key)).unwrap());
            for bytes in [&[][..], &whole[..35], &[&whole[..32], b"First"].concat(), &other] {
                fs::write(file(b"a"), bytes).unwrap();
                assert_eq!(cache.get(b"a"), None);
            }
        });
    }

    #[test]
    fn what_others_can_reach_is_neither_read_nor_written() {
        with_cache(|cache, file| {
            cache.put(b"a", b"first");
            fs::set_permissions(file(b"a"), PermissionsExt::from_mode(0o666)).unwrap();
            assert_eq!(cache.get(b"a"), None);

            let folder = cache.folder.unwrap();
            fs::set_permissions(&folder, PermissionsExt::from_mode(0o755)).unwrap();
            DiskCache::new(Some(folder), MAX_BYTES).put(b"b", b"other");
            assert!(!file(b"b").exists());
        });
    }

    #[test]
    fn a_full_cache_forgets_what_was_used_longest_ago() {
        with_cache(|cache, file| {
            for (key, day) in [b"a", b"b", b"c"].into_iter().zip(1..) {
                cache.put(key, b"value");
                let time = SystemTime::UNIX_EPOCH + Duration::from_hours(24 * day);
                File::open(file(key)).unwrap().set_modified(time).unwrap();
            }
            cache.get(b"a").unwrap();
            cache.put(b"d", b"value");
            let kept = [b"a", b"b", b"c", b"d"].map(|key| cache.get(key).is_some());
            assert_eq!(kept, [true, false, true, true]);
        });
    }
}
