package rule

import "github.com/berth-dev/berth/internal/finding"

// The faults inside strings, which the API server takes as they are.
var (
	InvalidConfigFile = declare(finding.Rule{
		Name:     "invalid-config-file",
		Severity: finding.Warning,
		Stage:    finding.Run,
		Summary:  "A file in a ConfigMap or Secret is not the YAML, JSON, TOML or Corefile that its name says",
		Doc: `The API server takes any text, and the program then refuses it or passes over it. Berth is silent about an example,
about JSON with comments, and where a placeholder that the program may fill in first is the reason.`,
		MaskedBy: rules{MisprintedValue},
	})

	InvalidPromQL = declare(finding.Rule{
		Name:     "invalid-promql",
		Severity: finding.Warning,
		Stage:    finding.Run,
		Summary:  "The expression of an alerting or recording rule is not valid PromQL",
		Doc: `The operator's webhook refuses such a PrometheusRule. Without the webhook, none of its rules is loaded. Berth also
reads rule files in ConfigMaps and Secrets. Where an expression may be for Loki or VictoriaMetrics, only its brackets
and quotes are judged.`,
	})

	MisprintedValue = declare(finding.Rule{
		Name:     "misprinted-value",
		Severity: finding.Warning,
		Stage:    finding.Run,
		Summary:  "A template has printed a value in Go's own format, such as 1e+06, [a b] or <nil>",
		Doc: `Helm reads every number of a values file as a float, and prints a million as 1e+06. A list without toJson or join
becomes [a b], a map becomes map[a:b], a missing value <nil> or <no value>, and a wrong verb of printf %!s(...).
Berth is silent where someone has written the text that way, and where its reader is known to take it.`,
	})

	QuotedArgument = declare(finding.Rule{
		Name:     "quoted-argument",
		Severity: finding.Warning,
		Stage:    finding.Run,
		Summary:  "The quotes around the value of a flag reach the program",
		Doc: `No shell reads a container's command and args, so nothing removes the quotes of --listen=":80". Berth is silent
where the command is a shell or a script, and where the program may read the quotes itself.`,
	})

	ScriptLacksInterpreter = declare(finding.Rule{
		Name:     "script-lacks-interpreter",
		Severity: finding.Error,
		Stage:    finding.Start,
		Summary:  "A script from a ConfigMap or Secret is run directly, and has no usable #! line",
		Doc: `The kernel answers "exec format error" unless #! are the file's first two bytes, and finds no interpreter if that
line ends in a carriage return. It is a warning for the command of a probe or a hook. A script that a shell is
given needs no such line.`,
		ConfirmedBy: symptoms{finding.ExecFormatError},
		Grace:       noGrace,
	})
)
