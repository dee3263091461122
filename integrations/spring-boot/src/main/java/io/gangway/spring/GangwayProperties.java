package io.gangway.spring;

import io.gangway.wal.SyncMethod;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.NestedConfigurationProperty;
import org.springframework.util.unit.DataSize;

/** The {@code gangway} properties. One that is null keeps the store's default, and a misspelt one stops start-up. */
@ConfigurationProperties(prefix = "gangway", ignoreUnknownFields = false)
final class GangwayProperties {
    /** The store's directory, as a file path. Required, unless the store is temporary. */
    private @Nullable String directory;

    /**
     * Whether to open an empty store that is deleted at close, for a test. The directory, the archive and the cluster
     * are ignored.
     */
    private boolean temporary;

    /** Size of the page cache. By default 256MB, or less in a small JVM. */
    private @Nullable DataSize cacheBytes;

    /** Size of the write buffer. By default 64MB, or less in a small JVM. */
    private @Nullable DataSize writeBufferBytes;

    /** Budget of the log on disk. By default 1GB. */
    private @Nullable DataSize maxLogBytes;

    /** Most that one transaction may write. By default 128MB. */
    private @Nullable DataSize maxTransactionBytes;

    /** Longest time between checkpoints while there are changes. By default 5m. */
    private @Nullable Duration checkpointInterval;

    /** Sleep after each sync of a checkpoint: adaptive (the default), none, or a fixed time such as 50ms. */
    private @Nullable String checkpointPacing;

    /** How the log is made durable. */
    private @Nullable SyncMethod syncMethod;

    /** Longest wait for a locked key. By default 10s. */
    private @Nullable Duration lockTimeout;

    /** Whether to create the store if the directory has none. */
    private boolean createIfMissing = true;

    /** Whether to open the store for reading only. */
    private boolean readOnly;

    /** Directory that receives every commit, for restores to any moment. By default there is none. */
    private @Nullable String archive;

    /** Whether JMX, and so the gangway tool, may read keys and values. */
    private boolean inspectable;

    /** Lag of the archive beyond which health is DEGRADED. */
    private Duration maxArchiveLag = Duration.ofMinutes(1);

    /** Age of the last backup beyond which health is DEGRADED. By default it does not count. */
    private @Nullable Duration maxBackupAge;

    /** Which transactions the WriteAccess bean follows. */
    private Transactions transactions = Transactions.AUTO;

    /** The store's name in the JTA manager's log. It must stay the same from one start to the next. */
    private String resourceName = "gangway";

    @NestedConfigurationProperty
    private final ClusterProperties cluster = new ClusterProperties();

    public ClusterProperties getCluster() {
        return cluster;
    }

    public @Nullable String getDirectory() {
        return directory;
    }

    public void setDirectory(@Nullable String directory) {
        this.directory = directory;
    }

    public boolean isTemporary() {
        return temporary;
    }

    public void setTemporary(boolean temporary) {
        this.temporary = temporary;
    }

    public @Nullable DataSize getCacheBytes() {
        return cacheBytes;
    }

    public void setCacheBytes(@Nullable DataSize cacheBytes) {
        this.cacheBytes = cacheBytes;
    }

    public @Nullable DataSize getWriteBufferBytes() {
        return writeBufferBytes;
    }

    public void setWriteBufferBytes(@Nullable DataSize writeBufferBytes) {
        this.writeBufferBytes = writeBufferBytes;
    }

    public @Nullable DataSize getMaxLogBytes() {
        return maxLogBytes;
    }

    public void setMaxLogBytes(@Nullable DataSize maxLogBytes) {
        this.maxLogBytes = maxLogBytes;
    }

    public @Nullable DataSize getMaxTransactionBytes() {
        return maxTransactionBytes;
    }

    public void setMaxTransactionBytes(@Nullable DataSize maxTransactionBytes) {
        this.maxTransactionBytes = maxTransactionBytes;
    }

    public @Nullable Duration getCheckpointInterval() {
        return checkpointInterval;
    }

    public void setCheckpointInterval(@Nullable Duration checkpointInterval) {
        this.checkpointInterval = checkpointInterval;
    }

    public @Nullable String getCheckpointPacing() {
        return checkpointPacing;
    }

    public void setCheckpointPacing(@Nullable String checkpointPacing) {
        this.checkpointPacing = checkpointPacing;
    }

    public @Nullable SyncMethod getSyncMethod() {
        return syncMethod;
    }

    public void setSyncMethod(@Nullable SyncMethod syncMethod) {
        this.syncMethod = syncMethod;
    }

    public @Nullable Duration getLockTimeout() {
        return lockTimeout;
    }

    public void setLockTimeout(@Nullable Duration lockTimeout) {
        this.lockTimeout = lockTimeout;
    }

    public boolean isCreateIfMissing() {
        return createIfMissing;
    }

    public void setCreateIfMissing(boolean createIfMissing) {
        this.createIfMissing = createIfMissing;
    }

    public boolean isReadOnly() {
        return readOnly;
    }

    public void setReadOnly(boolean readOnly) {
        this.readOnly = readOnly;
    }

    public @Nullable String getArchive() {
        return archive;
    }

    public void setArchive(@Nullable String archive) {
        this.archive = archive;
    }

    public boolean isInspectable() {
        return inspectable;
    }

    public void setInspectable(boolean inspectable) {
        this.inspectable = inspectable;
    }

    public Duration getMaxArchiveLag() {
        return maxArchiveLag;
    }

    public void setMaxArchiveLag(Duration maxArchiveLag) {
        this.maxArchiveLag = maxArchiveLag;
    }

    public @Nullable Duration getMaxBackupAge() {
        return maxBackupAge;
    }

    public void setMaxBackupAge(@Nullable Duration maxBackupAge) {
        this.maxBackupAge = maxBackupAge;
    }

    public Transactions getTransactions() {
        return transactions;
    }

    public void setTransactions(Transactions transactions) {
        this.transactions = transactions;
    }

    public String getResourceName() {
        return resourceName;
    }

    public void setResourceName(String resourceName) {
        this.resourceName = resourceName;
    }

    /** Which transactions the {@code WriteAccess} bean follows. */
    enum Transactions {
        /** JTA if the application has a {@code JtaTransactionManager}, and otherwise local. */
        AUTO,
        /** Those of the {@code gangwayTransactionManager} bean, which cover the store alone. */
        LOCAL,
        /** JTA. Start-up fails without a {@code JtaTransactionManager}. */
        JTA
    }
}
