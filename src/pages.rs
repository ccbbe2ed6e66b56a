//! Writes a match's page or picture, and opens it in the browser.

use std::io::Write;
use std::path::{Path, PathBuf};

use agon_core::printable;
use agon_viewer::Page;
use anyhow::{Context, bail};

/// Writes `text` to `path`, making the folders above it, and says what could not be drawn.
pub fn save(path: &Path, text: &str, warnings: &[String]) -> anyhow::Result<()> {
    if agon_runner::replays::is_replay(path) {
        bail!("{} is a replay, which would be lost; choose another name", path.display());
    }
    if agon_runner::replays::is_an_input(path) {
        bail!("{} would be overwritten; choose another name", path.display());
    }
    agon_runner::disk::write_whole(path, text.as_bytes())
        .with_context(|| format!("cannot write {}", path.display()))?;
    for warning in warnings {
        writeln!(std::io::stderr(), "warning: {}", printable(warning.trim_end()))?;
    }
    Ok(())
}

/// Saves `page` at `path`, or without one opens it in the browser.
pub fn show(page: &Page, path: Option<&Path>) -> anyhow::Result<()> {
    if let Some(path) = path {
        return save(path, &page.html, &page.warnings);
    }
    // The browser reads the file after this command has ended, so it stays.
    let folder = folder_for_the_browser();
    let file = std::fs::create_dir_all(&folder)
        .and_then(|()| {
            tempfile::Builder::new().prefix("agon-").suffix(".html").tempfile_in(&folder)
        })
        .with_context(|| format!("cannot make a file in {}", folder.display()))?;
    let path = file.into_temp_path().keep()?;
    save(&path, &page.html, &page.warnings)?;
    let advice = match open::that_detached(&path) {
        Ok(()) => "if no browser shows it, open that file yourself",
        Err(_) => "no browser could be started, so open that file yourself",
    };
    Ok(writeln!(std::io::stderr(), "The page is {}; {advice}.", path.display())?)
}

/// A browser in a snap, as Ubuntu's is, has a `/tmp` of its own and reads no hidden folder.
fn folder_for_the_browser() -> PathBuf {
    let home = std::env::home_dir().filter(|home| home.join("snap").is_dir());
    home.map_or_else(std::env::temp_dir, |home| home.join("agon-pages"))
}
