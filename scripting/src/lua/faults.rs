//! Lua's error messages, made helpful.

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

/// A run-time error's message with advice, where there is some.
pub fn explain(message: &str) -> String {
    let name = message.strip_suffix("')").and_then(|rest| rest.rsplit_once('\''));
    let name = name.filter(|_| message.contains("a nil value")).map(|(_, name)| name);
    let advice = name.and_then(|name| MISSING.iter().find(|(names, _)| names.contains(&name)));
    match advice {
        Some((_, advice)) => format!("{message}; {advice}"),
        None if message.contains("stack overflow") => {
            format!("{message}; does a function call itself without end?")
        }
        None => message.to_owned(),
    }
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
