package io.gangway.spring;

import io.gangway.Options;
import io.gangway.Store;
import io.gangway.checkpoint.Pacing;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.FileNotFoundException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.util.ResourceUtils;

/** Opens the store that the properties describe, and blames a refused value on its property. */
final class StoreOpener {
    private StoreOpener() {}

    static Store open(GangwayProperties properties, @Nullable MeterRegistry meters) {
        Options options = optionsOf(properties, meters);
        if (properties.isTemporary()) {
            return Store.openTemporary(options);
        }
        // Falling back to a single store would silently split the service's data among its instances.
        ClusterProperties cluster = properties.getCluster();
        if (cluster.isGiven() || !cluster.getMembers().isEmpty()) {
            throw invalid(
                    "cluster.address",
                    cluster.getAddress(),
                    "A node needs its own address, and gangway-cluster on the class path.");
        }
        return Store.open(directoryOf(properties), options);
    }

    static Options optionsOf(GangwayProperties properties, @Nullable MeterRegistry meters) {
        Options.Builder options = Options.builder()
                .createIfMissing(properties.isCreateIfMissing())
                .readOnly(properties.isReadOnly())
                .inspectable(properties.isInspectable());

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
        if (properties.isTemporary()) {
            if (properties.isReadOnly()) {
                throw invalid("temporary", true, "A temporary store starts empty, so it cannot be read-only.");
            }
        } else {
            set("archive", path("archive", properties.getArchive()), options::archive);
        }
        return options.build();
    }

    static Path directoryOf(GangwayProperties properties) {
        Path directory = path("directory", properties.getDirectory());
        if (directory == null) {
            throw invalid("directory", properties.getDirectory(), "Set it to the store's directory.");
        }
        return directory;
    }

    /** Returns null for an empty value. Spring's own conversion would look on the class path first. */
    static @Nullable Path path(String name, @Nullable String value) {
        String text = value == null ? "" : value.strip();
        if (text.contains("${") || text.startsWith(ResourceUtils.CLASSPATH_URL_PREFIX)) {
            throw invalid(name, value, "It must be a file path, with every placeholder defined.");
        }
        try {
            if (text.startsWith(ResourceUtils.FILE_URL_PREFIX)) {
                return ResourceUtils.getFile(text).toPath();
            }
            return text.isEmpty() ? null : Path.of(text);
        } catch (FileNotFoundException | InvalidPathException e) {
            throw invalid(name, value, e.getMessage());
        }
    }

    private static Pacing pacing(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "adaptive" -> Pacing.adaptive();
            case "none" -> Pacing.none();
            default -> Pacing.fixed(DurationStyle.detectAndParse(text));
        };
    }

    static <T> void set(String name, @Nullable T value, Consumer<T> option) {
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
