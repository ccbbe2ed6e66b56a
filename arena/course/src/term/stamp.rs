//! Tells cheaply whether files have changed.

use std::path::{Path, PathBuf};

use agon_runner::bots::Hash;

/// The hash of the names, sizes and times of these files, and of the files in these folders.
pub fn of_files(paths: &[PathBuf]) -> Hash {
    let walk = |path| walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name();
    let files = paths.iter().flat_map(walk).flatten().filter(|it| it.file_type().is_file());
    let describe = |path: &Path| {
        let about = path.metadata().ok().map(|it| (it.len(), it.modified().ok()));
        format!("{:?}", (path.file_name(), about))
    };
    agon_runner::hash(&Vec::from_iter(files.map(|file| describe(file.path()))))
}
