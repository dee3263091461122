package io.gangway.spring;

import io.gangway.Options;
import io.gangway.Store;
import io.gangway.checkpoint.Pacing;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.util.StringUtils;

/** Opens the store that the properties describe, and blames a refused value on its property. */
final class StoreOpener {
    private StoreOpener() {}

    static Store open(GangwayProperties properties, @Nullable MeterRegistry meters) {
        Path directory = properties.getDirectory();
        if (directory == null) {
            throw invalid("directory", null, "Set it to the store's directory.");
        }
        Options.Builder options = Options.builder()
                .createIfMissing(properties.isCreateIfMissing())
                .readOnly(properties.isReadOnly())
                .inspectable(properties.isInspectable());
        // An empty value switches archiving off, as a profile may want to.
        set(
                "archive",
                StringUtils.hasText(properties.getArchive()) ? properties.getArchive() : null,
                text -> options.archive(Path.of(text)));
        set("cache-bytes", properties.getCacheBytes(), size -> options.cacheBytes(size.toBytes()));
        set("write-buffer-bytes", properties.getWriteBufferBytes(), size -> options.writeBufferBytes(size.toBytes()));
        set("max-log-bytes", properties.getMaxLogBytes(), size -> options.maxLogBytes(size.toBytes()));
        set(
                "max-transaction-bytes",
                properties.getMaxTransactionBytes(),
                size -> options.maxTransactionBytes(size.toBytes()));
        set("checkpoint-interval", properties.getCheckpointInterval(), options::checkpointInterval);
        set("checkpoint-pacing", properties.getCheckpointPacing(), text -> options.checkpointPacing(pacing(text)));
        set("sync-method", properties.getSyncMethod(), options::syncMethod);
        set("lock-timeout", properties.getLockTimeout(), options::lockTimeout);
        if (meters != null) {
            options.meterRegistry(meters);
        }
        return Store.open(directory, options.build());
    }

    private static Pacing pacing(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "adaptive" -> Pacing.adaptive();
            case "none" -> Pacing.none();
            default -> Pacing.fixed(DurationStyle.detectAndParse(text));
        };
    }

    private static <T> void set(String name, @Nullable T value, Consumer<T> option) {
        try {
            if (value != null) {
                option.accept(value);
            }
        } catch (IllegalArgumentException e) {
            throw invalid(name, value, e.getMessage());
        }
    }

    static RuntimeException invalid(String name, @Nullable Object value, @Nullable String reason) {
        return new InvalidConfigurationPropertyValueException("gangway." + name, value, reason);
    }
}
