//! Reads one bot from a file or a folder.

use std::path::Path;

use super::{BotError, MAX_BYTES, MAX_FILES, NamedBot, from_files, is_code, is_junk};
use crate::disk::read_at_most;

/// Files and folders of any kind that are looked at, so that a home folder is refused quickly.
const MAX_VISITS: usize = 50_000;

/// A file is a bot on its own, without the files beside it. Links inside a folder are not followed.
pub fn read(path: &Path) -> Result<NamedBot, BotError> {
    let unreadable = |path: &Path| {
        let path = path.to_owned();
        move |cause| BotError::Unreadable { path, cause }
    };
    let whole = match path.file_name() {
        Some(_) => path.to_owned(),
        None => path.canonicalize().map_err(unreadable(path))?,
    };
    let own_name = whole.file_name().unwrap_or(whole.as_os_str()).to_string_lossy().into_owned();
    if !path.is_dir() {
        let own_name = own_name.trim_start_matches('.').to_owned();
        if !is_code(&own_name) {
            return Err(BotError::NoCode(own_name));
        }
        let contents = read_at_most(path, MAX_BYTES).map_err(unreadable(path))?;
        let contents = contents.ok_or_else(|| BotError::TooLarge(own_name.clone()))?;
        let mut entry = from_files(&own_name, vec![(own_name.clone(), contents)])?;
        let file = &entry.submission().entry;
        entry.name = file.rsplit_once('.').map_or(&**file, |(stem, _)| stem).to_owned();
        return Ok(entry);
    }

    let (mut files, mut bytes, mut visits) = (Vec::new(), 0, 0);
    let mut folders = vec![(path.to_owned(), String::new())];
    while let Some((folder, prefix)) = folders.pop() {
        for item in folder.read_dir().map_err(unreadable(&folder))? {
            let item = item.map_err(unreadable(&folder))?;
            let kind = item.file_type().map_err(unreadable(&folder))?;
            let name = item.file_name().to_string_lossy().into_owned();
            if kind.is_dir() && !is_junk(&name) {
                folders.push((item.path(), format!("{prefix}{name}/")));
            } else if kind.is_file() && is_code(&name) {
                let contents = read_at_most(&item.path(), MAX_BYTES - bytes);
                let Some(contents) = contents.map_err(unreadable(&item.path()))? else {
                    return Err(BotError::TooLarge(own_name));
                };
                bytes += contents.len();
                files.push((format!("{prefix}{name}"), contents));
            }
            visits += 1;
            if files.len() > MAX_FILES || visits > MAX_VISITS {
                return Err(BotError::TooLarge(own_name));
            }
        }
    }
    from_files(&own_name, files)
}
