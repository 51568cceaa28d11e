#![no_main]

libfuzzer_sys::fuzz_target!(init: subs_fuzz::sow("sessions", subs_fuzz::sessions::seeds()), |input: &[u8]| {
    subs_fuzz::sessions::run(input);
});
