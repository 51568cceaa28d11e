#![no_main]

libfuzzer_sys::fuzz_target!(init: subs_fuzz::sow("state_frames", subs_fuzz::state_frames::seeds()), |input: &[u8]| {
    subs_fuzz::state_frames::run(input);
});
