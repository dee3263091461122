package io.gangway.examples.spring;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** A web service whose stock is in Gangway and whose orders are in Derby. Narayana's starter commits them together. */
@SpringBootApplication
public class ShopApplication {
    static {
        // One process has no use for the port on which Narayana answers other processes' recovery managers.
        System.setProperty("CoordinatorEnvironmentBean.transactionStatusManagerEnable", "false");
    }

    public static void main(String[] arguments) {
        SpringApplication.run(ShopApplication.class, arguments);
    }
}
