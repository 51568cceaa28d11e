#![no_main]

libfuzzer_sys::fuzz_target!(init: subs_fuzz::sow("client_messages", subs_fuzz::client_messages::seeds()), |input: &[u8]| {
    subs_fuzz::client_messages::run(input);
});
