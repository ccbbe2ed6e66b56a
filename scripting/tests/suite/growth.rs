//! A bot that collects data at an even pace pays at an even pace, until it reaches its memory limit.

use agon_core::FaultKind::{Fuel, Memory};
use agon_core::{Limits, SeatRecord};
use agon_scripting::Submission;

use crate::support::{Harness, asm, has_fault};

const WAITING: &str = "module Waiting
    seats 1
    public dynamic round : 0..400 = 0
    controlled stay : Seat -> Bool
    agent for each Seat round := round + 1 end
    terminal = round = 400
    score(s) = 0
  end";

const FUEL: u64 = 20_000;

/// Plays until the first fault. A decision's fuel is far below the price of copying the memory.
fn play(file: &str, text: &str) -> SeatRecord {
    let mut harness = Harness::new(&asm(WAITING));
    harness.limits = Limits { fuel: FUEL, memory: 4 << 20, strikes: 1, ..harness.limits };
    harness.alone(&Submission::single(file, text), 1)
}

fn lua(body: &str) -> SeatRecord {
    play("bot.lua", &format!("local t, n = {{}}, 0 function decide(game) {body} end"))
}

fn rhai(body: &str) -> SeatRecord {
    play("bot.rhai", &format!("let a = []; let m = #{{}}; fn decide(game) {{ {body} }}"))
}

#[track_caller]
fn reaches_the_limit(seat: &SeatRecord) {
    has_fault(seat, Memory, "a bot may hold 4 MB");
    assert!(seat.decisions.len() > 5, "{:?}", seat.decisions);
}

#[test]
fn lua_tables_grow_until_memory_is_full() {
    for add in [
        "t[n] = n",
        "table.insert(t, n)",
        "t[n * 7919] = n",
        "t['key' .. n] = true",
        "t[n] = { n }",
        "for k = 1, 3 do t[k] = t[k] or {} t[k][n] = n end",
        "weak = weak or setmetatable({}, { __mode = 'k' }) t[n] = {} weak[t[n]] = n",
    ] {
        reaches_the_limit(&lua(&format!("while game.fuel > 8000 do n = n + 1 {add} end")));
    }
}

#[test]
fn the_tightest_loop_pays_for_its_own_growth() {
    let seat = lua("local t = t for i = n + 1, n + 5000 do t[i] = i end n = n + 5000");
    reaches_the_limit(&seat);
    let (_, before_the_fault) = seat.decisions.split_last().unwrap();
    assert!(before_the_fault[1..].iter().all(|fuel| *fuel < 10_100), "{:?}", seat.decisions);
}

#[test]
fn a_lua_bot_that_thinks_until_stopped_is_told_of_its_memory() {
    let fill = "function() while true do t['s' .. n + 1] = { n } n = n + 1 end end";
    for call in ["(FILL)()", "pcall(FILL)", "while true do pcall(FILL) end"] {
        reaches_the_limit(&lua(&format!("game.move = true; {}", call.replace("FILL", fill))));
    }
}

#[test]
fn a_lua_bot_is_stopped_close_to_its_limit() {
    let seat = lua("game.move = true print(collectgarbage('count') // 1)
                    while true do t = { t, {} } t[2] = n end");
    reaches_the_limit(&seat);
    let kilobytes: f64 = seat.log.last().unwrap().text.parse().unwrap();
    assert!((3800.0..4500.0).contains(&kilobytes), "{kilobytes}");
}

#[test]
fn a_lua_bot_near_its_limit_may_make_garbage() {
    let keep = "for i = 1, 4 do if #t < 380 then t[#t + 1] = ('x'):rep(100):rep(100) end end";
    for garbage in [
        "for i = 1, 800 do local _ = { i, i } end",
        "local _ = table.concat(t, '', 1, 4)",
        "local function f(d) return d == 0 and 0 or 1 + f(d - 1) end coroutine.wrap(f)(500)",
        "if #t == 380 then collectgarbage() end",
    ] {
        let seat = lua(&format!("{keep} {garbage}"));
        assert_eq!((&seat.faults[..], seat.decisions.len()), (&[][..], 400), "{garbage}");
    }
}

/// Each new key makes Lua rebuild a table that is kept one short of full.
#[test]
fn rebuilding_a_table_again_and_again_is_not_free() {
    let seat = lua("if n < 4095 then for i = 1, 819 do n = n + 1 t[-n] = 1 end return end
                    for i = 1, 200 do n = n + 1 t[-n] = 1 t[4095 - n] = nil end");
    has_fault(&seat, Fuel, "out of fuel");
    assert_eq!(seat.decisions.len(), 6);
}

#[test]
fn rhai_containers_grow_until_memory_is_full() {
    for add in ["a.push(1)", "a += [1, 2]", "m[`${m.len()}`] = 1"] {
        reaches_the_limit(&rhai(&format!("while game.fuel > 4000 {{ {add}; }}")));
        reaches_the_limit(&rhai(&format!("game.move = true; loop {{ {add}; }}")));
    }
}

#[test]
fn a_rhai_bot_may_add_to_one_string_all_match() {
    let bot =
        r#"let log = ""; fn decide(game) { for i in 0..40 { log += "one more line of text"; } }"#;
    let seat = play("bot.rhai", bot);
    assert_eq!((&seat.faults[..], seat.decisions.len()), (&[][..], 400));
    let [early, late] = [10, 300].map(|from| seat.decisions[from..][..100].iter().sum::<u64>());
    assert!(late < 2 * early, "{:?}", seat.decisions);
}

#[test]
#[ignore = "needs clang"]
fn c_containers_grow_until_memory_is_full() {
    let realloc =
        "if (n == room) p = (long *)realloc(p, (room = 2 * room + 1) * sizeof *p); p[n] = n";
    let text = format!(
        "#include <bits/stdc++.h>\n#include \"agon.h\"
         std::vector<long long> numbers; std::vector<std::string> texts;
         std::unordered_map<int, int> map; long *p, n, room;
         void decide(Game &game) {{
           static int kind = game.matchFuel() >> 30;
           while (game.fuel() > 13000) for (int i = 0; i < 20; i++, n++) switch (kind) {{
             case 0: numbers.push_back(n); break;
             case 1: texts.emplace_back(\"a\"); break;
             case 2: map[n] = n; break;
             default: {realloc};
           }}
         }}"
    );
    // One build serves all kinds, which the limit on the match's fuel chooses between.
    let mut harness = Harness::new(&asm(&WAITING.replace("400", "4000")));
    let program = harness.compile(&Submission::single("bot.cpp", text));
    for kind in 0..4 {
        let match_fuel = Some((kind << 30) + (1 << 29));
        harness.limits =
            Limits { fuel: FUEL, match_fuel, memory: 4 << 20, strikes: 1, steps: 4000 };
        reaches_the_limit(&harness.play(&[&program], 1).seats[0]);
    }
}

/// A module that announces these calls of its allocator, then runs about 15,000 units of fuel.
fn allocating(calls: &[(u32, u32)]) -> SeatRecord {
    let call = |(size, frees): &(u32, u32)| {
        format!("(call $allocator (i32.const {size}) (i32.const 0) (i32.const {frees}))")
    };
    let calls: String = calls.iter().map(call).collect();
    let text = format!(
        r#"(module
        (import "agon" "allocator" (func $allocator (param i32 i32 i32)))
        (memory (export "memory") 1)
        (global $step (mut i32) (i32.const 0))
        (func $work (local $n i32)
          (loop (br_if 0 (i32.lt_u (local.tee $n (i32.add (local.get $n) (i32.const 1))) (i32.const 4286)))))
        (func (export "decide")
          (global.set $step (i32.add (global.get $step) (i32.const 1)))
          (call $work)
          (if (i32.eq (global.get $step) (i32.const 3))
            (then {calls} (call $work) (call $allocator (i32.const 8) (i32.const 0) (i32.const 0))))))"#
    );
    let mut harness = Harness::new(&asm(WAITING));
    harness.limits = Limits { fuel: FUEL, strikes: 1, steps: 8, ..harness.limits };
    harness.alone(&Submission::single("bot.wasm", wat::parse_str(text).unwrap()), 1)
}

#[test]
fn a_module_borrows_fuel_to_replace_a_large_block_and_pays_it_back() {
    let seat = allocating(&[(1 << 16, 0), (0, 1)]);
    assert_eq!(seat.faults, []);
    let usual = seat.decisions[0];
    assert_eq!((seat.decisions[3], seat.decisions[7]), (FUEL, usual));
    assert!(seat.decisions.iter().sum::<u64>().abs_diff(9 * usual) < 50, "{:?}", seat.decisions);
    has_fault(&allocating(&[(1 << 16, 0)]), Fuel, "out of fuel");
    has_fault(&allocating(&[(100, 0), (0, 1)]), Fuel, "out of fuel");
    has_fault(&allocating(&[(1 << 27, 1)]), Memory, "out of memory");
}
