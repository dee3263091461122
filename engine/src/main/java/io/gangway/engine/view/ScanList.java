package io.gangway.engine.view;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The open scans of one {@link Pin}, held weakly so that a forgotten one can be collected. Guarded by the pin. */
final class ScanList {
    /** A scan's place in the list. */
    static final class Link extends Leaks.Watch<Scan> {
        private final Pin pin;
        private final boolean ownsPin;
        private @Nullable Link newer;
        private @Nullable Link older;

        Link(Scan scan, Pin pin, boolean ownsPin, Leaks leaks) {
            super(scan, leaks.queueForCursors());
            this.pin = pin;
            this.ownsPin = ownsPin;
        }

        @Override
        boolean reclaim() {
            boolean wasOpen = pin.detach(this);
            if (ownsPin) {
                pin.close();
            }
            return wasOpen;
        }
    }

    private @Nullable Link newest;

    void add(Link link) {
        link.older = newest;
        if (newest != null) {
            newest.newer = link;
        }
        newest = link;
    }

    /** Removes a link, and says whether it was in the list. */
    boolean remove(Link link) {
        if (link.newer == null && link != newest) {
            return false;
        }
        if (link.newer == null) {
            newest = link.older;
        } else {
            link.newer.older = link.older;
        }
        if (link.older != null) {
            link.older.newer = link.newer;
        }
        link.newer = null;
        link.older = null;
        return true;
    }

    /** Returns the scans that are still reachable. */
    List<Scan> scans() {
        List<Scan> scans = new ArrayList<>();
        for (Link link = newest; link != null; link = link.older) {
            Scan scan = link.get();
            if (scan != null) {
                scans.add(scan);
            }
        }
        return scans;
    }

    /** Empties the list, and takes each scan's source away. */
    void dropAll() {
        for (Link link = newest; link != null; link = newest) {
            remove(link);
            Scan scan = link.get();
            if (scan != null) {
                scan.dropSource();
            }
        }
    }
}
