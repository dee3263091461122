package io.gangway.jta;

import io.gangway.twophase.spi.ForwardingResource;
import javax.transaction.xa.XAResource;
import org.jboss.tm.XAResourceWrapper;

/** A store's resource, with the name under which Narayana logs and recovers it. Thread-safe. */
class NamedResource extends ForwardingResource implements XAResourceWrapper {
    private final String name;

    NamedResource(XAResource resource, String name) {
        super(resource);
        this.name = name;
    }

    @Override
    public String getJndiName() {
        return name;
    }

    @Override
    public String getProductName() {
        return "Gangway";
    }

    @Override
    public String getProductVersion() {
        return "";
    }

    @Override
    public String toString() {
        return "Gangway store " + name;
    }
}
