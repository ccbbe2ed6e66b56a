//! Ordinary Lua works, and does the same every time.

use agon_core::FaultKind::{Error, Illegal, Load};
use agon_scripting::Submission;

use crate::support::*;

#[track_caller]
fn gives(expression: &str, expected: &str) {
    prints(&SNAKE, &format!("print({expression})"), expected);
}

#[test]
fn the_libraries_work() {
    gives("7 // 2, 7 / 2, 2 ^ 10, -7 % 3, 5.5 % 2, 1 << 4 | 3, 0 / 0", "3 3.5 1024.0 2 1.5 19 nan");
    gives("('%5.2f|%-3d|%q'):format(math.pi, 7, 'a\\n')", " 3.14|7  |\"a\\\n\"");
    gives("('a,b'):gsub('(%w),(%w)', '%2%1')", "ba 1");
    gives("('abcabd'):find('abd', 1, true)", "4 6");
    gives("('abc'):find('abcd'), ('abc'):find('', 2), ('(a(b))'):match('%b()')", "nil 2 (a(b))");
    gives(
        "'a' < 'b', 'a' < 'ab', 'a\\0b' <= 'a\\0a', ('ab'):rep(2, '-'), #(''):rep(9)",
        "true true false ab-ab 0",
    );
    gives("utf8.len('äö'), string.unpack('<i2z', string.pack('<i2z', -2, 'hi'))", "2 -2 hi 6");
    gives("load('return 1 + ...')(2), load('return x', 'c', 't', { x = 4 })()", "3 4");
    gives("tonumber('0x10'), tonumber('z', 36), math.floor(math.log(8, 2))", "16 35 3");
}

#[test]
fn print_shows_what_a_table_holds() {
    gives("game.legal(), 'east', {}", r#"{"north", "east", "south", "west"} east {}"#);
    gives("{ 1.5, { x = true }, game.newPosition({ 1, 2 }, 'west') }", "{1.5, {x = true}, (0, 2)}");
    gives(
        "{ [game.newPosition({ 1, 2 }, 'west')] = 3 }, { [2] = 'b' }",
        r#"{[(0, 2)] = 3} {[2] = "b"}"#,
    );
    gives("setmetatable({ 1 }, { __tostring = function() return 'own' end })", "own");
    prints(&SNAKE, "local t = {} t[1] = t print(t)", "{{{{…}}}}");
    let long = "local t = {} for i = 1, 1e5 do t[i] = 0 end print(t)";
    prints(&SNAKE, long, &format!("{{{}…}}", "0, ".repeat(100)));
}

#[test]
fn metatables_coroutines_and_goto_work() {
    let body = "
        local Stack = {} Stack.__index = Stack
        function Stack:push(item) self[#self + 1] = item end
        function string.shout(text) return text:upper() .. '!' end
        local stack = setmetatable({}, Stack)
        for n in coroutine.wrap(function() for n = 1, 4 do coroutine.yield(n + game.size(game.me)) end end) do
          if n == 5 then goto continue end
          stack:push(n)
          ::continue::
        end
        table.sort(stack, function(a, b) return a > b end)
        do local _ <close> = setmetatable({}, { __close = function() stack:push('closed') end }) end
        setmetatable({}, { __gc = function() stack:push('collected') end })
        collectgarbage()
        print(table.concat(stack, ' '):shout(), select(2, pcall(error, { 1 }))[1])";
    prints(&SNAKE, body, "7 6 4 CLOSED COLLECTED! 1");
}

#[test]
fn missing_facilities_say_what_to_use() {
    let error = |body, part| faults(&SNAKE, body, Error, part);
    error("io.write('x')", "bots cannot use `io`: `print` writes to your log");
    error("\nos.clock()", "bot.lua:2: bots cannot use `os.clock`: `game.fuel`");
    error("os.getenv('HOME')", "bots cannot use `os.getenv`");
    error("dofile('x.lua')", "`require` loads your own Lua files");
    error("debug.sethook()", "bots cannot use `debug`");
    error("string.dump(print)", "bots cannot use bytecode");
    error("unpack({})", "it is `table.unpack`");
    error("require 'socket'", "bot.lua:1: there is no module \"socket\"; a bot can require only");
    gives("load('\\27Lua', 'chunk', 'b')", "nil attempt to load a binary chunk (mode is 't')");
}

#[test]
fn common_slips_get_advice() {
    let error = |body, part| faults(&SNAKE, body, Error, part);
    error("for way in game.legal() do end", "`for _, item in ipairs(list) do`");
    error("for _, way in ipairs(game.legal) do end", "call it: `game.legal(…)`");
    error("return game.width + #game.legal", "call it: `game.legal(…)`");
    error("return game.size > 3", "call it: `game.size(…)`");
    error("return game.vitaminPos()", "`vitaminPos` is a field, so leave out the parentheses");
    error("game:direction 'east'", "a move is assigned: `game.direction = …`");
    error("plan()\nlocal function plan() end", "so move that of `plan` up");
    error("require 'util'", "give a bot of several files as its folder");
    has_fault(&Harness::new(&SNAKE).alone(&lua("function Decide() end"), 1), Load, "a small `d`");
    let unrelated = Harness::new(&SNAKE).alone(&deciding("plan()\nlocal planned"), 1);
    assert!(unrelated.faults[0].message.ends_with("(global 'plan')"));
}

#[test]
fn errors_name_the_line_that_raised_them() {
    let error = |body, part| faults(&SNAKE, body, Error, part);
    error(
        "\nlocal plan\nreturn plan.first",
        "bot.lua:3: attempt to index a nil value (local 'plan')",
    );
    error("coroutine.wrap(function()\nerror('deep')\nend)()", "bot.lua:2: deep");
    error("\nerror('bare', 0)", "bot.lua:2: bare");
    error("\nerror({ code = 4 })", "bot.lua:2: the bot raised the error {code = 4}");
    error("\nassert(false)", "bot.lua:2: assertion failed!");
}

fn project(entry: &str, files: &[(&str, &str)]) -> Submission {
    let files = files.iter().map(|(path, text)| (path.to_string(), text.as_bytes().to_vec()));
    Submission { name: "team".into(), entry: entry.into(), files: files.collect() }
}

#[test]
fn require_finds_the_submissions_own_files() {
    let run = |main: &str| {
        let files = [
            ("src/main.lua", &*format!("{main}\nfunction decide() end")),
            ("src/Util.lua", "runs = (runs or 0) + 1 return { name = ... }"),
            ("src/ai/search.lua", "return function()\nerror('lost') end"),
            ("lib/init.lua", "return 'lib'"),
            ("vendor/json.lua", "return 'json'"),
            ("src/circle.lua", "require 'circle'"),
            ("src/broken.lua", "\n\nif"),
        ];
        Harness::new(&SNAKE).alone(&project("src/main.lua", &files), 1)
    };
    let main = "print(require('util').name, require 'util' == require 'util', runs, require 'lib')";
    assert_eq!(printed(&run(main)), "util true 1 lib");
    let main = "package.path = package.path .. ';../vendor/?.lua' print(require 'json', require 'math' == math)";
    assert_eq!(printed(&run(main)), "json true");
    has_fault(&run("require('ai.search')()"), Load, "src/ai/search.lua:2: lost");
    has_fault(&run("require 'broken'"), Load, "src/broken.lua:3: unexpected symbol");
    has_fault(&run("require 'circle'"), Load, "requires itself");
    has_fault(&run("require 'Util.lua'"), Load, "leave out the ending");
    has_fault(&run("require '../../lib'"), Load, "there is no module");
}

#[test]
fn a_module_that_the_fuel_cut_short_is_loaded_again() {
    let main = "function decide(game) game.move = 'east' print(require 'slow') end";
    let slow = "if not tried then tried = true while true do end end return 'loaded'";
    let bot = project("bot.lua", &[("bot.lua", main), ("slow.lua", slow)]);
    assert_eq!(printed(&Harness::new(&SNAKE).alone(&bot, 1)), "loaded");
}

#[test]
fn a_file_may_be_saved_in_any_usual_way() {
    let text = "\u{feff}#!/usr/bin/lua\r\n-- é\r\nfunction decide(game)\r\n\terror('here')\r\nend";
    let seat = Harness::new(&SNAKE).alone(&Submission::single("My Bot.LUA", text), 1);
    has_fault(&seat, Error, "My Bot.LUA:4: here");
    assert_eq!(seat.faults[0].place.as_ref().unwrap().text.as_deref(), Some("error('here')"));
}

/// Shows everything that varies between runs of stock Lua.
const FICKLE: &str = "
    local keys, order = { print, type, {}, {}, function() end, coroutine.create(print), game }, {}
    for i = 1, 20 do keys[#keys + 1] = 'key' .. i end
    local set = {}
    for i, key in ipairs(keys) do set[key] = i end
    for _, i in pairs(set) do order[#order + 1] = i end
    local ties = {}
    for i = 1, 3000 do ties[i] = { i } end
    table.sort(ties, function(a, b) return a[1] % 1500 // 2 < b[1] % 1500 // 2 end)
    print(table.concat(order, ' '), ties[700][1], tostring({}), set, print, ('%p'):format('text'), game.fork())
    print(math.random(1 << 30), os.time(), collectgarbage('count'), game.fuel)";

#[test]
fn a_match_is_the_same_in_any_state_and_thread() {
    let play = |harness: &Harness| harness.alone(&deciding(FICKLE), 5);
    let harness = Harness::new(&SNAKE);
    let first = play(&harness);
    assert!(first.faults.is_empty() && first.log.len() >= 2, "{:?}", first.faults);
    let spoiler = "string.rep, math.random, leak = nil, nil, {} for i = 1, 1e9 do leak[i] = {} end";
    harness.alone(&deciding(spoiler), 6);
    assert_eq!(play(&harness), first);
    assert_eq!(std::thread::spawn(move || play(&Harness::new(&SNAKE))).join().unwrap(), first);
}

#[test]
fn floating_point_functions_have_fixed_bits() {
    let values = [libm::sin(1e22), libm::exp(0.7), libm::pow(1.1, 33.3), libm::log(0.3)];
    let expected: Vec<String> = values.iter().map(|x| (x.to_bits() as i64).to_string()).collect();
    let body = "
        local function bits(x) return (string.unpack('i8', string.pack('d', x))) end
        print(bits(math.sin(1e22)), bits(math.exp(0.7)), bits(1.1 ^ 33.3), bits(math.log(0.3)))";
    prints(&SNAKE, body, &expected.join(" "));
}

#[test]
fn a_nan_has_one_sign() {
    gives(
        "('%f %a'):format(0 / 0, -(0 / 0)), string.pack('d', 0 / 0) == string.pack('d', -(0 / 0))",
        "nan nan true",
    );
}

#[test]
fn the_collector_works_alike_in_every_run() {
    let body = "
        local weak, order = setmetatable({}, { __mode = 'kv' }), {}
        for i = 1, 4000 do
          weak[i] = setmetatable({}, { __gc = function() order[#order + 1] = i end })
          game.insideLimits(game.newPosition({ i % 50, i % 7 }, 'east'))
        end
        local left = 0
        for _ in pairs(weak) do left = left + 1 end
        assert(left < 4000 and #order > 0)
        print(left, #order, order[#order], collectgarbage('count'), game.fuel)";
    let harness = Harness::new(&SNAKE);
    let first = harness.alone(&deciding(body), 1);
    assert_eq!(first.faults, []);
    assert_eq!(harness.alone(&deciding(body), 1), first);
    assert_eq!(Harness::new(&SNAKE).alone(&deciding(body), 1), first);
}

#[test]
fn decide_may_be_a_coroutine() {
    let text = "decide = coroutine.wrap(function(game)
          pcall(load('return 1', 'gone')) collectgarbage()
          while true do print(game.step > 0) coroutine.yield('up') end
        end)";
    let seat = Harness::new(&SNAKE).alone(&lua(text), 1);
    has_fault(&seat, Illegal, "bot.lua: \"up\" is not a legal move");
    assert_eq!(seat.log.len(), 2);
}

#[test]
fn random_numbers_follow_the_match_seed() {
    let harness = Harness::new(&SNAKE);
    let bot = deciding("math.randomseed(os.time()) print(math.random(1 << 40))");
    let (one, other) = (harness.alone(&bot, 1).log, harness.alone(&bot, 2).log);
    assert!(one[0].text != one[1].text && one[0].text != other[0].text);
    for seed in ["7", "7, 8", "0.5", ""] {
        let body = format!(
            "local x, y = math.randomseed({seed})
             local n = math.random() math.randomseed(x, y) print(n == math.random())"
        );
        prints(&SNAKE, &body, "true");
    }
}

#[test]
fn bots_share_nothing() {
    let harness = Harness::new(&SNAKE);
    let bot = harness
        .compile(&lua("print(seen, string.seen) seen, string.seen = 1, 1 function decide() end"));
    for seed in 0..2 {
        for seat in harness.play(&[&bot, &bot], seed).seats {
            assert_eq!(printed(&seat), "nil nil");
        }
    }
}
