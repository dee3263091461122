package io.gangway.cluster.ratis;

import io.gangway.engine.replica.Replica;
import org.apache.ratis.server.RaftServer;

/** The parts of an open node that its background work shares. */
record Parts(
        Config config,
        Membership membership,
        Replica replica,
        RaftServer server,
        Group group,
        Peers peers,
        Copies copies,
        Puller puller,
        Trouble trouble) {}
