#![no_main]

libfuzzer_sys::fuzz_target!(init: subs_fuzz::sow("catalog", subs_fuzz::catalog::seeds()), |input: &[u8]| {
    subs_fuzz::catalog::run(input);
});
