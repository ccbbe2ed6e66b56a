//! Every ASM example in the manual compiles, and its scenarios pass.
#![allow(clippy::disallowed_methods, reason = "the manual is read from its files")]

use agon_core::SourceFile;

use crate::{bundled, compile, source};

/// The fence's label and the text of each block that holds a whole module.
fn examples() -> Vec<(String, String)> {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let pages = std::fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut pages: Vec<_> =
        pages.filter(|page| page.extension().is_some_and(|ending| ending == "md")).collect();
    pages.sort();
    let mut examples = Vec::new();
    for page in pages.into_iter().chain([root.join("README.md")]).filter(|page| page.exists()) {
        let page = std::fs::read_to_string(page).unwrap();
        for (label, text) in
            page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
        {
            // Test positions need a bot, so the command's tests run those.
            if label.starts_with("asm")
                && !label.starts_with("asm-positions")
                && text.lines().find(|line| !line.starts_with("--")).unwrap().starts_with("module")
            {
                examples.push((label.to_owned(), text.to_owned()));
            }
        }
    }
    examples
}

fn find(module: &str) -> Option<String> {
    examples()
        .into_iter()
        .map(|(_, text)| text)
        .rfind(|text| text.contains(&format!("module {module}\n")))
}

pub fn example(module: &str) -> String {
    find(module).unwrap()
}

#[test]
fn every_example_compiles() {
    let examples = examples();
    assert!(examples.len() >= 6);
    for (label, text) in examples {
        let mut modules = |name: &str| {
            bundled(name).or_else(|| {
                Some(SourceFile { name: format!("{}.asm", name.to_lowercase()), text: find(name)? })
            })
        };
        let compiled = match label.strip_prefix("asm-bot ") {
            Some(game) => {
                let (game, bot) = (
                    compile(&bundled(game).unwrap().text).unwrap(),
                    SourceFile { name: "bot.asm".to_owned(), text },
                );
                agon_asm::compile_bot(bot, game.info(), &mut modules).map(drop)
            }
            None => agon_asm::run_scenarios(source(&text), &mut modules).map(|results| {
                if let Some(failure) = results.into_iter().find_map(|result| result.failure) {
                    panic!("{failure}");
                }
            }),
        };
        compiled.unwrap_or_else(|mistakes| panic!("{mistakes}"));
    }
}
