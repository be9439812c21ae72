package outbox;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.nio.file.Files;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import outbox.cli.Cli;
import outbox.util.Clock;

/** The rules that docs/architecture.md gives. */
class PackagesTest {
    private static final JavaClasses SOURCE = new ClassFileImporter()
            .importUrl(Cli.class.getProtectionDomain().getCodeSource().getLocation());

    @Test
    void noPackageIsPartOfACycle() {
        slices().matching("outbox.(**)").should().beFreeOfCycles().check(SOURCE);
    }

    @ParameterizedTest
    @CsvSource({
        "util, util",
        "body, util",
        "request, util body",
        "model, util body request",
        "config, util body request model",
        "policy, util body request model config",
        "transport, util body request model config late",
        "store, util body request model config policy",
        "chain, util body request model policy store",
        "abort, util body request model store",
        "log, util body request model config store",
        "late, util body request model config",
        "service, util body request model config",
        "budget, util body request model config policy store",
        "replay, util body request model store chain",
        "room, util body request model config store",
        "intake, util body request model config store chain room late",
        "notice, util body request model config store intake room",
        "runner, util body request model config policy store transport intake late",
        "source, util body request model config store log intake runner transport",
        "follow, util body request model config store log intake runner source",
        "spool, util body request model config store log room intake runner source",
        "gateway, util body request model config policy store log late intake runner transport source",
        "onreply, util body request model config policy store room intake",
        "when, util body request model config policy store log transport runner source",
        "report, util body request model config policy store log budget room intake runner admin transport source",
        "admin, util body request model config policy store intake runner chain budget replay room late"
    })
    void eachPackageUsesOnlyThoseBelowIt(String name, String below) {
        String[] allowed = Stream.of((name + " " + below).split(" ", -1))
                .map(one -> "outbox." + one + "..")
                .toArray(String[]::new);
        noClasses()
                .that()
                .resideInAPackage("outbox." + name + "..")
                .should()
                .dependOnClassesThat(resideInAPackage("outbox..").and(resideOutsideOfPackages(allowed)))
                .check(SOURCE);
    }

    @ParameterizedTest
    @CsvSource({
        "org.sqlite.., outbox.store.sqlite",
        "java.sql.., outbox.store.sqlite",
        "outbox.store.sqlite, outbox.store.. outbox.chain outbox.budget outbox.log outbox.follow outbox.when",
        "org.apache.hc.client5.., outbox.transport.wire",
        "org.apache.hc.core5.., outbox.transport.wire outbox.intake.socket outbox.gateway",
        "org.bouncycastle.., outbox.transport.wire",
        "software.amazon.awssdk.., outbox.transport.auth",
        "org.brotli.., outbox.body",
        "io.airlift.., outbox.body",
        "com.fasterxml.jackson.databind.., outbox.admin",
        "com.fasterxml.jackson.dataformat.., outbox.config.toml",
        "picocli.., outbox.cli outbox.cli.args"
    })
    void eachLibraryStaysInItsCorner(String used, String users) {
        noClasses()
                .that()
                .resideOutsideOfPackages(users.split(" ", -1))
                .should()
                .dependOnClassesThat()
                .resideInAPackage(used)
                .check(SOURCE);
    }

    @Test
    void theRulesAndTheDataTouchNoFileSocketOrClock() {
        noClasses()
                .that()
                .resideInAnyPackage("outbox.model", "outbox.policy", "outbox.config")
                .should()
                .dependOnClassesThat(
                        resideInAPackage("java.net..").or(belongToAnyOf(Files.class, Clock.class, System.class)))
                .check(SOURCE);
    }

    @Test
    void theCommandsReachTheTablesOnlyThroughThePackagesBelowThem() {
        noClasses()
                .that()
                .resideInAPackage("outbox.cli..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("outbox.store.tables")
                .check(SOURCE);
    }
}
