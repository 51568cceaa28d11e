#![no_main]

libfuzzer_sys::fuzz_target!(init: subs_fuzz::sow("server_frames", subs_fuzz::server_frames::seeds()), |input: &[u8]| {
    subs_fuzz::server_frames::run(input);
});
