//! Folders as zip files, for downloads.

use std::fs::File;
use std::io::{self, BufWriter, Seek};
use std::path::Path;

use walkdir::WalkDir;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::app::{App, NOT_BACKED_UP};
use crate::error::HostError;

/// A nameless file with a copy of the course that signs nobody in.
pub fn backup(app: &App) -> Result<File, HostError> {
    let temporary = tempfile::tempdir()?;
    let copy = temporary.path().join("course");
    app.course.backup(&copy)?;
    zipped(app, &copy, &NOT_BACKED_UP)
}

/// A nameless file with all that is in `folder`, but for what has one of the names `left_out`.
pub fn zipped(app: &App, folder: &Path, left_out: &[&str]) -> Result<File, HostError> {
    let file = tempfile::tempfile_in(&app.scratch).map_err(HostError::at(&app.scratch))?;
    let mut zip = ZipWriter::new(BufWriter::new(file));
    let walk = WalkDir::new(folder).sort_by_file_name().into_iter();
    for entry in walk.filter_entry(|entry| left_out.iter().all(|name| entry.file_name() != *name)) {
        let entry = entry.map_err(io::Error::from)?;
        if let (true, Ok(inside)) = (entry.file_type().is_file(), entry.path().strip_prefix(folder))
        {
            let mut source = File::open(entry.path()).map_err(HostError::at(entry.path()))?;
            let is_large = source.metadata()?.len() > u64::from(u32::MAX / 2);
            zip.start_file_from_path(inside, SimpleFileOptions::default().large_file(is_large))?;
            io::copy(&mut source, &mut zip)?;
        }
    }
    let mut file = zip.finish()?.into_inner().map_err(io::IntoInnerError::into_error)?;
    file.rewind()?;
    Ok(file)
}
