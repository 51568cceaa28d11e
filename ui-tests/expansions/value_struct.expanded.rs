pub struct Stack<T> {
    pub item: T,
    #[field(codec = Range(1, 99))]
    pub count: u8,
}
const _: () = {
    use ::subs_runtime::__private::{self as __subs, Slot as __Slot};
    struct __Fields<T>(__subs::PhantomData<Stack<T>>);
    impl<T> __subs::Codecs for __Fields<T> {
        const CODECS: &'static [__subs::Codec] = &[__subs::Range(1, 99)];
    }
    impl<T> __Fields<T>
    where
        T: __subs::NetValue,
    {
        const __ITEM: __Slot<T> = {
            let __slot: __Slot<T> = __subs::NetValue::SLOT.named("item");
            __subs::check_bounded(&__slot);
            __slot
        };
        const __COUNT: __Slot<u8> = {
            let __slot: __Slot<u8> = __Slot::coded::<__Fields<T>, 0>("count");
            __subs::check_codec(&__slot);
            __slot
        };
    }
    #[automatically_derived]
    impl<T> __subs::NetValue for Stack<T>
    where
        T: __subs::NetValue,
    {
        const LAYOUT: __subs::Layout = __subs::structure(
            &[<__Fields<T>>::__ITEM.field, <__Fields<T>>::__COUNT.field],
        );
        type Coded<__Spec: __subs::Spec> = __subs::Leaf<Self, __Spec>;
        #[inline(always)]
        fn write_value(&self, _: __subs::Codec, __writer: &mut __subs::Writer<'_>) {
            <__Fields<T>>::__ITEM.write_part(&self.item, __writer);
            <__Fields<T>>::__COUNT.write_part(&self.count, __writer);
        }
        #[inline(always)]
        fn read_value(
            _: __subs::Codec,
            __reader: &mut __subs::Reader<'_>,
        ) -> __subs::Decoded<Self> {
            __subs::Ok(Self {
                item: <__Fields<T>>::__ITEM.read_part(__reader)?,
                count: <__Fields<T>>::__COUNT.read_part(__reader)?,
            })
        }
    }
};
