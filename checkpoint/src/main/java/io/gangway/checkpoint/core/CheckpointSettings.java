package io.gangway.checkpoint.core;

import io.gangway.checkpoint.policy.DiskModel;
import io.gangway.checkpoint.policy.Schedule;
import io.gangway.checkpoint.policy.SyncPolicy;
import io.gangway.io.Environment;
import java.nio.file.Path;
import java.util.function.Supplier;

/**
 * How one store is checkpointed.
 *
 * @param directory names the store in what is logged
 * @param newDiskModel starts a model for work that must learn its disk afresh
 */
public record CheckpointSettings(
        Path directory,
        Environment environment,
        Schedule schedule,
        SyncPolicy pacing,
        Supplier<DiskModel> newDiskModel) {}
