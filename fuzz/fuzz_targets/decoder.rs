#![no_main]

libfuzzer_sys::fuzz_target!(init: subs_fuzz::sow("decoder", subs_fuzz::decoder::seeds()), |input: &[u8]| {
    subs_fuzz::decoder::run(input);
});
