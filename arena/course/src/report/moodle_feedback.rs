//! The zip that Moodle's "Upload multiple feedback files in a zip" takes.

use std::io::{self, Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::ReportError;
use super::output::{Output, failure_at, slugs};
use crate::grades::{Grade, Grader};

pub const FILE: &str = "grades/moodle-feedback.zip";

/// Packs the feedback that was written, and says whether there was any for Moodle.
pub fn write(output: &Output, grader: &Grader, grades: &[Grade<'_>]) -> Result<bool, ReportError> {
    let own_folders = slugs(grades.iter().map(|grade| &grade.submitter.name[..]));
    // Each file's name in the zip, its name in the report, and its hash.
    let mut files = Vec::new();
    for (folder, at) in grader.moodle_feedback_folders(grades) {
        let own = format!("feedback/{}", own_folders[at]);
        for (name, hash) in output.files_in(&own) {
            files.push((format!("{folder}{}", &name[own.len()..]), name, hash));
        }
    }
    if files.is_empty() {
        return Ok(false);
    }
    let failure = failure_at(FILE.as_ref());
    output.render(FILE, &files, || {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (packed_name, name, _) in &files {
            let options = SimpleFileOptions::default().compression_level(Some(2));
            zip.start_file(packed_name, options).map_err(io::Error::from).map_err(failure)?;
            zip.write_all(&output.read(name)?).map_err(failure)?;
        }
        Ok(zip.finish().map_err(io::Error::from).map_err(failure)?.into_inner())
    })?;
    Ok(true)
}
