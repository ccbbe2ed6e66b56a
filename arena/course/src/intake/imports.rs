//! Which modules a bot's code loads, by the look of its text.

use agon_runner::bots::is_code;

use super::listing::FileOrFolder;

/// A larger file is not looked into here. Unpacking it will say whether it is too large.
pub const MAX_PEEK_BYTES: u64 = 1 << 20;

/// The modules that the code in a file or folder loads.
pub fn loads(top: &FileOrFolder) -> Vec<String> {
    let code = top.files.iter().filter(|file| is_code(&file.path));
    let texts = code.filter_map(|file| file.text(MAX_PEEK_BYTES));
    texts.flat_map(|text| Vec::from_iter(loaded_names(&text).map(str::to_owned))).collect()
}

/// The first part of each quoted name after `require`, `import` or `#include`.
pub fn loaded_names(text: &str) -> impl Iterator<Item = &str> {
    ["require", "import", "include"].into_iter().flat_map(move |word| {
        text.split(word).skip(1).filter_map(|after| {
            let name = after.trim_start_matches([' ', '(']).strip_prefix(['"', '\''])?;
            name.trim_start_matches("./").split(['"', '\'', '.', '/']).next()
        })
    })
}
