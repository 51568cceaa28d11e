pub enum Events {
    Dawn(Dawn),
    Hit(Hit),
}
const _: () = {
    use ::subs_runtime::__private as __subs;
    #[automatically_derived]
    impl __subs::EventSet for Events {
        const DESCRIPTORS: &'static [__subs::Descriptor] = &[
            <Dawn as __subs::NetEvent>::DESCRIPTOR,
            <Hit as __subs::NetEvent>::DESCRIPTOR,
        ];
        fn variant_index(&self) -> __subs::usize {
            match self {
                Self::Dawn(__event) => 0,
                Self::Hit(__event) => 1,
            }
        }
        fn read_variant(
            __index: __subs::usize,
            __reader: &mut __subs::Reader<'_>,
            __sent: __subs::usize,
        ) -> __subs::Decoded<Self> {
            match __index {
                0 => {
                    match <Dawn as __subs::NetEvent>::read_fields(__reader, __sent) {
                        __subs::Ok(__event) => __subs::Ok(Self::Dawn(__event)),
                        __subs::Err(__cause) => __subs::Err(__cause),
                    }
                }
                1 => {
                    match <Hit as __subs::NetEvent>::read_fields(__reader, __sent) {
                        __subs::Ok(__event) => __subs::Ok(Self::Hit(__event)),
                        __subs::Err(__cause) => __subs::Err(__cause),
                    }
                }
                _ => __subs::Err(__subs::DecodeCause::UnknownVariant),
            }
        }
    }
    #[automatically_derived]
    impl __subs::Contains<Dawn> for Events {
        const INDEX: __subs::usize = 0;
    }
    #[automatically_derived]
    impl __subs::Contains<Hit> for Events {
        const INDEX: __subs::usize = 1;
    }
    let mut __names = [__subs::UNCLAIMED; 4];
    __subs::claim_name(&mut __names, "Dawn", <Dawn as __subs::NetEvent>::DESCRIPTOR);
    __subs::claim_name(&mut __names, "Hit", <Hit as __subs::NetEvent>::DESCRIPTOR);
};
