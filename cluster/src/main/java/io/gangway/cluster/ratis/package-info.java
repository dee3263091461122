/** A node on Apache Ratis, which orders the entries of the replicas. Nothing here is for users. */
@NullMarked
package io.gangway.cluster.ratis;

import org.jspecify.annotations.NullMarked;
