//! Reads users' files within a limit, and writes files without risking what was there.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

/// The file's bytes, or `None` if it has more than `most`.
pub fn read_at_most(path: &Path, most: usize) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(most as u64 + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() <= most).then_some(bytes))
}

/// Writes a file and the folders above it. Whatever fails, and whoever else writes it at the same
/// time, the file is whole: the earlier one or a new one.
pub fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let earlier = fs::metadata(path).ok();
    // A pipe or a device cannot be replaced.
    if earlier.as_ref().is_some_and(|earlier| !earlier.is_file()) {
        return fs::write(path, bytes);
    }
    let path = if earlier.is_some() {
        // Renaming would pay no heed to write protection, and would replace a link itself.
        File::options().write(true).open(path)?;
        path.canonicalize()?
    } else {
        std::path::absolute(path)?
    };
    let folder = path.with_file_name("");
    fs::create_dir_all(&folder)?;
    // Unlike the usual temporary file, this one has the permissions of any new file.
    let mut draft = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
    if let Some(earlier) = earlier {
        // Some file systems have no permissions to set.
        let _ = draft.as_file().set_permissions(earlier.permissions());
    }
    draft.as_file_mut().write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn a_file_keeps_its_permissions_and_links_and_a_new_one_gets_the_usual() {
        let folder = tempfile::tempdir().unwrap();
        let [plain, new, link] = ["plain", "in/new", "link"].map(|name| folder.path().join(name));
        let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
        fs::write(&plain, "earlier").unwrap();
        write_whole(&new, b"new").unwrap();
        assert_eq!(mode(&new), mode(&plain));

        fs::set_permissions(&plain, fs::Permissions::from_mode(0o604)).unwrap();
        symlink("plain", &link).unwrap();
        write_whole(&link, b"later").unwrap();
        assert_eq!((fs::read(&plain).unwrap(), mode(&plain)), (b"later".to_vec(), 0o604));
    }
}
