//! Tells a bundled name from a path, and gives different bots different names.

use std::path::Path;

use super::NamedBot;

/// In front of a name, this asks for what comes with Agon, whatever lies on the disk.
pub const BUNDLED_PREFIX: &str = "bundled:";

/// A name that could mean something bundled or something on the disk.
#[derive(Debug, thiserror::Error)]
#[error(
    "`{name}` could mean the bundled {kind} or your own; write `{BUNDLED_PREFIX}{name}` for the \
     bundled one, or `./{path}` for yours"
)]
pub struct AmbiguousName {
    pub name: String,
    pub kind: &'static str,
    pub path: String,
}

/// Checks that no folder in `place` has the same `name` as a bundled bot.
pub fn check_no_folder(name: &str, place: &Path) -> Result<(), AmbiguousName> {
    match place.join(name).is_dir() {
        true => Err(AmbiguousName { name: name.to_owned(), kind: "bot", path: name.to_owned() }),
        false => Ok(()),
    }
}

impl NamedBot {
    /// Its name, and then the longer ones that it goes by beside a namesake: its file's, its path.
    pub(crate) fn possible_names(&self) -> Vec<String> {
        let Some(path) = &self.code.path else { return vec![self.name.clone()] };
        let file = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let is_bare = path.as_os_str() == self.name.as_str();
        let path = if is_bare { &Path::new(".").join(path) } else { path };
        vec![self.name.clone(), file, path.display().to_string()]
    }
}

/// Lengthens the names that different bots share. A bundled bot keeps its own.
pub fn name_apart<'a>(bots: impl IntoIterator<Item = &'a mut NamedBot>) {
    let mut bots: Vec<_> = bots.into_iter().map(|bot| (bot.possible_names(), bot)).collect();
    for length in 1..3 {
        let taken = Vec::from_iter(bots.iter().map(|(_, bot)| (bot.name.clone(), bot.hash())));
        for (names, bot) in &mut bots {
            let is_shared =
                taken.iter().any(|(name, hash)| *name == bot.name && *hash != bot.hash());
            if let Some(longer) = names.get(length).filter(|_| is_shared) {
                bot.name.clone_from(longer);
            }
        }
    }
}
