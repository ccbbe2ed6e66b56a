//! Bots that are handed in as WebAssembly modules.

use agon_core::FaultKind::{self, Error, Fuel, Illegal, Load, Memory};
use agon_core::SeatRecord;
use agon_scripting::Submission;

use crate::support::{Harness, SNAKE, has_fault};

const IMPORTS: &str = r#"
    (import "agon" "move" (func $move (param i32 i32)))
    (import "agon" "release" (func $release (param i32)))
    (import "game" "fork" (func $fork (param i32 i32 i32 i32 i32) (result i32)))
    (import "game" "size" (func $size (param i32 i32 i32 i32 i32) (result i32)))
    (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
    (memory (export "memory") 1)
    (global $calls (mut i32) (i32.const 0))
    ;; At 0: the text "east", which lies at 16. At 32: a list that holds itself.
    (data (i32.const 0) "\04\00\00\00\04\00\00\00\10\00\00\00\00\00\00\00east")
    (data (i32.const 32) "\05\00\00\00\ff\ff\ff\ff\20\00\00\00\00\00\00\00")"#;

const GO_EAST: &str = "(call $move (i32.const 0) (i32.const 0))";
const FORK: &str =
    "(drop (call $fork (i32.const 0) (i32.const 0) (i32.const 0) (i32.const 64) (i32.const 16)))";

fn module(text: &str) -> SeatRecord {
    let mut harness = Harness::new(&SNAKE);
    (harness.limits.fuel, harness.limits.memory) = (500_000, 1 << 18);
    harness.alone(&Submission::single("bot.wasm", wat::parse_str(text).unwrap()), 1)
}

fn deciding(body: &str) -> SeatRecord {
    module(&format!(r#"(module {IMPORTS} (func $decide (export "decide") {body}))"#))
}

#[track_caller]
fn faults(body: &str, kind: FaultKind, part: &str) {
    has_fault(&deciding(body), kind, part);
}

#[test]
fn fuel_and_memory_are_limited() {
    faults("(loop (br 0))", Fuel, "bot.wasm: out of fuel");
    faults("(loop (memory.fill (i32.const 0) (i32.const 0) (i32.const 65536)) (br 0))", Fuel, "");
    faults("(drop (memory.grow (i32.const 4)))", Memory, "out of memory");
    faults(&format!("(loop {FORK} (br 0))"), Memory, "out of memory");
    faults(&format!("(loop {FORK} (call $release (i32.load (i32.const 72))) (br 0))"), Fuel, "");
    has_fault(
        &module(r#"(module (memory (export "memory") 99) (func (export "decide")))"#),
        Load,
        "out of memory",
    );
}

/// The count is part of the tariff. That of a C bot also depends on its compiler.
#[test]
fn fuel_is_the_same_everywhere() {
    let seat = deciding(&format!(
        "(drop (memory.grow (i32.const 1))) {FORK} {GO_EAST}
         (memory.copy (i32.const 5000) (i32.const 0) (i32.const 1000))"
    ));
    assert_eq!((seat.faults, seat.decisions), (vec![], vec![645; 2]));
}

#[test]
fn memory_that_a_module_denies_itself_does_not_count() {
    let imports = IMPORTS.replace(r#""memory") 1"#, r#""memory") 1 4"#);
    let body = format!(
        "(drop (memory.grow (i32.const 9))) {FORK} (call $release (i32.load (i32.const 72)))"
    );
    assert_eq!(
        module(&format!(r#"(module {imports} (func (export "decide") {body}))"#)).faults,
        []
    );
}

#[test]
fn a_bot_that_starts_afresh_gets_no_more_room_for_marks() {
    // At 0: a kind, then a map whose one entry, at 32, is a list of 1,999 undefined values.
    let text = r#"(module
        (import "game" "draw" (func $draw (param i32 i32 i32 i32 i32) (result i32)))
        (memory (export "memory") 1)
        (data (i32.const 0) "\04\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00")
        (data (i32.const 16) "\06\00\00\00\01\00\00\00\20\00\00\00\00\00\00\00")
        (data (i32.const 32) "\04\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00")
        (data (i32.const 48) "\05\00\00\00\cf\07\00\00\40\00\00\00\00\00\00\00")
        (func (export "decide") (local $drawn i32)
          (loop
            (drop (call $draw (i32.const 0) (i32.const 0) (i32.const 2) (i32.const 0) (i32.const 0)))
            (br_if 0 (i32.lt_u (local.tee $drawn (i32.add (local.get $drawn) (i32.const 1))) (i32.const 60))))
          unreachable))"#;
    let mut harness = Harness::new(&SNAKE);
    harness.limits.fuel = 10_000_000;
    let seat = harness.alone(&Submission::single("bot.wasm", wat::parse_str(text).unwrap()), 1);
    // A hundred fill the match's limit, and four more lead up to the second fault.
    assert_eq!((seat.decisions.len(), seat.marks.len()), (2, 104));
}

#[test]
fn an_endless_recursion_costs_the_same_on_every_machine() {
    let seat = deciding("(call $decide) (nop)");
    has_fault(&seat, Error, "nested too deep");
    assert_eq!(seat.decisions, [500_000; 2]);
}

#[test]
fn a_bot_keeps_its_memory_when_its_fuel_ends_and_not_when_it_crashes() {
    let second_time =
        "(if (global.get $calls) (then (drop (i32.div_u (i32.const 1) (i32.const 0)))))
                       (global.set $calls (i32.const 1))";
    let messages = |seat: SeatRecord| {
        seat.faults.iter().map(|fault| fault.message[..8].to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(messages(deciding(&format!("{second_time} {GO_EAST} (loop (br 0))"))), ["division"]);
    assert_eq!(messages(deciding(&format!("{second_time} unreachable"))), ["the bot "; 2]);
}

#[test]
fn bad_pointers_and_handles_are_faults() {
    let size = |state, given, count, out| {
        format!(
            "(drop (call $size (i32.const {state}) (i32.const {given}) (i32.const {count}) (i32.const {out}) (i32.const 99)))"
        )
    };
    faults(&size(0, -8, 1, 64), Error, "outside its memory");
    faults(&size(0, 0, -1, 64), Error, "64 arguments");
    faults(&size(7, 0, 1, 64), Error, "never made");
    faults(&FORK.replace("64", "-1"), Error, "outside its memory");
    faults("(call $move (i32.const 0) (i32.const 32))", Illegal, "is not a legal move");
    faults(
        "(drop (call $write (i32.const 1) (i32.const -4) (i32.const 1) (i32.const 0)))",
        Error,
        "outside its memory",
    );
    faults("(drop (i32.load (i32.const -4)))", Error, "outside the bot's memory");
}

#[test]
fn a_module_that_does_not_fit_is_refused_with_the_reason() {
    let with_import = |import| {
        module(&format!(
            r#"(module (import {import} (func)) (memory (export "memory") 1) (func (export "decide")))"#
        ))
    };
    has_fault(&with_import(r#""game" "getHed""#), Load, "did you mean `getHead`?");
    has_fault(&with_import(r#""env" "system""#), Load, "env::system");
    has_fault(&module("(module)"), Load, "exports no function `decide`");
    has_fault(
        &Harness::new(&SNAKE).alone(&Submission::single("bot.wasm", "text"), 1),
        Load,
        "no binary WebAssembly",
    );
}
