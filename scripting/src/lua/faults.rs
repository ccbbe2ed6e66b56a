//! Lua's error messages, made helpful.

use crate::api::{Api, Builtin, Member};

/// Splits `file:line: message`, if `is_file` knows the file.
pub fn split_place(text: &str, is_file: impl Fn(&str) -> bool) -> Option<(&str, u32, &str)> {
    text.match_indices(": ").take(4).find_map(|(end, _)| {
        let (file, line) = text[..end].rsplit_once(':')?;
        let line = line.parse().ok().filter(|line| *line > 0)?;
        is_file(file).then_some((file, line, &text[end + 2..]))
    })
}

/// Names that are nil for a bot, and what to do instead.
const MISSING: &[(&[&str], &str)] = &[
    (
        &["io"],
        "bots cannot use `io`: `print` writes to your log, and `require` loads your own files",
    ),
    (&["dofile", "loadfile"], "bots cannot read files: `require` loads your own Lua files"),
    (&["debug"], "bots cannot use `debug`: `print` writes to your log, and faults show their line"),
    (&["dump"], "bots cannot use bytecode: `load` takes source text"),
    (&["socket", "http", "ffi", "jit"], "bots have Lua 5.4's own libraries only, and no network"),
    (&["unpack"], "in Lua 5.4 it is `table.unpack`"),
    (&["loadstring"], "in Lua 5.4 it is `load`"),
    (&["getn"], "in Lua 5.4 a list's length is `#list`"),
    (&["bit", "bit32"], "Lua 5.4 has the operators & | ~ << >>"),
    (&["game"], "`game` is the argument of `function decide(game)`; pass it on to your functions"),
];

/// A run-time error's message with advice, where there is some. `code` is the text of the file
/// from the failing line on.
pub fn explain(message: &str, code: &str, api: &Api) -> String {
    match advice(message, code, api) {
        Some(advice) => format!("{message}; {advice}"),
        None => message.to_owned(),
    }
}

fn advice(message: &str, code: &str, api: &Api) -> Option<String> {
    if message.contains("stack overflow") {
        return Some("does a function call itself without end?".to_owned());
    }
    if message.contains("call a table value (for iterator") {
        return Some("go through a list with `for _, item in ipairs(list) do`".to_owned());
    }
    let line = code.lines().next().unwrap_or_default();
    let is_about_function = ["a function value", "with function", "function with", "got function"]
        .iter()
        .any(|words| message.contains(words));
    if is_about_function {
        let (name, _) = members_in(line, api).find(|(name, is_called)| {
            !is_called && api.find(name).is_some_and(|member| !api.is_field(member))
        })?;
        return Some(format!("`{name}` is a function, so call it: `game.{name}(…)`"));
    }
    let (_, name) = message.strip_suffix("')")?.rsplit_once('\'')?;
    if message.contains("attempt to call") && members_in(line, api).any(|one| one == (name, true)) {
        match api.find(name)? {
            Member::Builtin(Builtin::Move) => {
                return Some(format!("a move is assigned: `game.{name} = …`"));
            }
            member if api.is_field(member) => {
                return Some(format!("`{name}` is a field, so leave out the parentheses"));
            }
            _ => {}
        }
    }
    if !message.contains("a nil value") {
        return None;
    }
    if let Some((_, advice)) = MISSING.iter().find(|(names, _)| names.contains(&name)) {
        return Some((*advice).to_owned());
    }
    let declares = |line: &str| {
        let mut words =
            line.split(|c| !is_in_name(c)).filter(|word| !["", "function"].contains(word));
        words.next() == Some("local") && words.next() == Some(name)
    };
    (message.contains("(global '") && code.lines().any(declares)).then(|| {
        format!("a `local` is known only below its declaration, so move that of `{name}` up")
    })
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// The members of `game` that the line names, and whether each is called.
fn members_in<'a>(line: &'a str, api: &Api) -> impl Iterator<Item = (&'a str, bool)> {
    line.split("game").skip(1).filter_map(move |rest| {
        let rest = rest.strip_prefix(['.', ':'])?;
        let (name, after) = rest.split_at(rest.find(|c| !is_in_name(c)).unwrap_or(rest.len()));
        api.find(name).map(|_| (name, after.trim_start().starts_with(['(', '{', '"', '\''])))
    })
}

/// A syntax error's message, with advice if its line has a habit from another language.
pub fn explain_syntax(message: &str, line: &str) -> String {
    const HABITS: &[(&[&str], &str)] = &[
        (&["!="], "Lua writes `~=` for \"not equal\""),
        (&["&&", "||"], "Lua writes `and` and `or`"),
        (&["+=", "-=", "*=", "++"], "Lua writes `n = n + 1`"),
        (&["“", "”", "‘", "’"], "use straight quotes; a word processor has curled them"),
        (&["\u{a0}"], "the line has a non-breaking space; type its spaces again"),
    ];
    if message.contains("C stack overflow") || message.contains("C levels") {
        return "the code is nested too deeply; Lua allows about 190 levels".to_owned();
    }
    match HABITS.iter().find(|(signs, _)| signs.iter().any(|sign| line.contains(sign))) {
        Some((_, advice)) => format!("{message}; {advice}"),
        None => message.to_owned(),
    }
}
