/** A codec for Chronicle Bytes' {@code BytesMarshallable}. */
@SuppressWarnings({"module", "requires-transitive-automatic"})
module io.gangway.chronicle {
    requires transitive io.gangway.engine;
    requires transitive chronicle.bytes;
    requires chronicle.core;

    exports io.gangway.chronicle;
}
