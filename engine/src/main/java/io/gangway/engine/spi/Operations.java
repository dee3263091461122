package io.gangway.engine.spi;

import io.gangway.StoreMXBean;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The part of {@link StoreMXBean} that goes beyond the meters, and is described there. Thread-safe. */
public interface Operations {
    int getFormatVersion();

    @Nullable
    String getStoreId();

    StoreMXBean.@Nullable BackupInfo getOrigin();

    long getMaintainedBytes();

    List<StoreMXBean.TableInfo> tables();

    StoreMXBean.@Nullable TableInfo table(String name);

    StoreMXBean.BackupInfo backup(String directory);

    void verify();

    void compact();

    byte[][] read(String table, byte[] from, byte @Nullable [] before, boolean reverse, int limit);
}
