//! Writes starting points without replacing anybody's work.

mod game;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub use game::{NameError, game};

#[derive(Debug, thiserror::Error)]
pub enum ScaffoldError {
    #[error("{} is there already, so nothing was written; move it, or choose another `--out`", .0.display())]
    Exists(PathBuf),
    #[error("cannot write {}: {cause}", path.display())]
    Unwritable { path: PathBuf, cause: io::Error },
}

/// Writes files, given by name and text, into `folder`, and gives their paths. The first must be
/// new. Another may be there already if it has the same text.
pub fn write(
    folder: &Path,
    files: &[(impl AsRef<Path>, String)],
) -> Result<Vec<PathBuf>, ScaffoldError> {
    let mut new = Vec::new();
    for (index, (name, text)) in files.iter().enumerate() {
        let path = folder.join(name);
        if path.symlink_metadata().is_err() {
            new.push((path, text));
        } else if index == 0 || !fs::read(&path).is_ok_and(|old| old == text.as_bytes()) {
            return Err(ScaffoldError::Exists(path));
        }
    }
    fs::create_dir_all(folder)
        .map_err(|cause| ScaffoldError::Unwritable { path: folder.into(), cause })?;
    let create = |(path, text): (PathBuf, &String)| match File::create_new(&path)
        .and_then(|mut file| file.write_all(text.as_bytes()))
    {
        Ok(()) => Ok(path),
        Err(cause) => Err(ScaffoldError::Unwritable { path, cause }),
    };
    new.into_iter().map(create).collect()
}
