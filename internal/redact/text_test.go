package redact

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/berth-dev/berth/internal/finding"
	"github.com/berth-dev/berth/internal/manifest"
)

// knowing returns a redactor that has been told of a Secret.
func knowing(values map[string]string) *Redactor {
	data := map[string]any{}
	for key, value := range values {
		data[key] = base64.StdEncoding.EncodeToString([]byte(value))
	}
	secret := &manifest.Object{}
	secret.Object = map[string]any{"apiVersion": "v1", "kind": "Secret", "data": data}
	r := &Redactor{}
	r.AddObjects(secret)
	return r
}

// expectText takes texts in which «these marks» stand around what is to be hidden.
func expectText(t *testing.T, r *Redactor, marked ...string) {
	t.Helper()
	for _, each := range marked {
		text := strings.NewReplacer("«", "", "»", "").Replace(each)
		want := each
		for strings.Contains(want, "«") {
			before, rest, _ := strings.Cut(want, "«")
			secret, after, _ := strings.Cut(rest, "»")
			want = before + Mask + strings.Repeat("\n", strings.Count(secret, "\n")) + after
		}
		if got := r.Text(text); got != want {
			t.Errorf("Text(%q)\n got %q\nwant %q", text, got, want)
		}
		if again := r.Text(want); again != want {
			t.Errorf("a second pass turns %q into %q", want, again)
		}
	}
}

func TestValuesOfSecretsAreHidden(t *testing.T) {
	r := knowing(map[string]string{
		"phrase": "c0rrect h<rse&\n", "short": "hunt2", "pin": "4711", "key": "first line of a key\nsecond line of a key",
	})
	expectText(t, r,
		"login with «c0rrect h<rse&» failed",
		"«hunt2», shunt2 and «aHVudDI=»",
		`"a\n«hunt2»"`,
		"wrong pin «4711» at 47110",
		"t1 «first line of a key»\nt2 «second line of a key»",
	)
}

func TestPartsOfFilesAreHidden(t *testing.T) {
	r := knowing(map[string]string{
		"url":      "pg://app:Tr0ub4dor-3@db.shop.svc/app?sslmode=require",
		"app.ini":  "[db]\nhost = orders.shop.svc\npass = inner pass 1\nlicence = AB12-CD34\n",
		"app.json": `{"user":"app","pass":"json\"pass2","hook":"https://chat.test/in/T0k3nInPath"}`,
		"app.yaml": "apiVersion: v1\nlevel: warning\ndb:\n  phrase: >\n    folded over\n    two lines 3\n  pin: 0123\n" +
			"retryOn: connection refused\nmatchers:\n- \"severity = critical\"\n",
		".env":    "export A='env-value-4'\nB=env-value-5\n",
		"app.xml": "<db><user>app</user><password>xml-value-6</password></db>",
		"docker":  `{"auths":{"registry.test":{"auth":"` + base64.StdEncoding.EncodeToString([]byte("bot:pull-value-7")) + `"}}}`,
		".pgpass": "db:5432:app:app:pgpass-value-8",
	})
	expectText(t, r,
		`«Tr0ub4dor-3» «inner pass 1» «AB12-CD34» «json"pass2» «T0k3nInPath» «folded over two lines 3» «0123»`,
		"«env-value-4» «env-value-5» «xml-value-6» «pull-value-7» «pgpass-value-8»",
		"critical warning: dial db.shop.svc, orders.shop.svc, chat.test and registry.test as app: apiVersion: v1 is required",
		"dial db: connection refused",
	)
}

func TestEscapedAndEncodedFormsAreHidden(t *testing.T) {
	quoteJSON := func(text string) string { data, _ := json.Marshal(text); return string(data) }
	quoteYAML := func(text string) string {
		data, _ := yaml.Marshal(strings.Repeat("so ", 24) + text)
		return string(data)
	}
	inBase64 := func(prefix string) func(string) string {
		return func(text string) string { return base64.StdEncoding.EncodeToString([]byte(prefix + text + "\n")) }
	}
	writers := []func(string) string{
		strconv.Quote, strconv.QuoteToASCII, quoteJSON, quoteYAML, url.QueryEscape, url.PathEscape, html.EscapeString, finding.Brief,
		func(text string) string { return quoteJSON(quoteJSON(text)) },
	}
	for _, value := range []string{`qq it's "zz"`, `qq\n\zz\`, "qq <&> zz", "qq\tzz: #", "qqпароль🔑zz", "qq%41+&amp;zz", "qq\xe4\x01-zz"} {
		r := knowing(map[string]string{"a": value})
		for _, write := range writers {
			if got := r.Text(write(value)); strings.Contains(got, "qq") || strings.Contains(got, "zz") {
				t.Errorf("%q is shown as %q", value, got)
			}
		}
		for _, prefix := range []string{"", "a", "ab", "user:"} {
			if got := r.Text("Got " + inBase64(prefix)(value) + "."); len(value) >= shortestEmbedded && got != "Got (hidden)." {
				t.Errorf("%q after %q in base64 is shown as %q", value, prefix, got)
			}
		}
	}
}

func TestWhatACutLeavesOfASecretIsHidden(t *testing.T) {
	value := "qq1 qq2 qq3 qq4 qq5 qq6"
	r := knowing(map[string]string{"a": value})
	for padding := range 60 {
		for _, text := range []string{
			strings.Repeat("x ", padding) + value + strings.Repeat(" y", 200),
			strings.Repeat("x ", 200) + value + strings.Repeat(" y", 60+padding),
			strings.Repeat("x ", padding) + "https://bot:qq1qq2qq3qq4qq5@git.test" + strings.Repeat(" y", 200),
		} {
			// A piece of under four bytes tells nothing.
			if got := r.Text(finding.Brief(text)); strings.Count(got, "qq") > 1 {
				t.Errorf("a part is shown: %s", got)
			}
		}
	}
}

func TestEvidenceStays(t *testing.T) {
	r := knowing(map[string]string{
		"username": "postgres", "password": "postgres", "host": "orders-db", "port": "5432", "type": "helm", "id": "shop1", "ssl": "true",
	})
	r.AddNames("orders-db", "shop1-api")
	expectText(t, r,
		`role "«postgres»" cannot read /etc/postgresql or /var/lib/postgres/data`,
		"postgres-0 pulls postgres:16 for postgres://«postgres»:«postgres»@db",
		`{"postgres": true, "user": "«postgres»"}`,
		"run helm to dial orders-db:5432 and shop1-api.shop.svc as «shop1»",
	)
}

func TestTheNameOfAScopeIsNoPasswordsName(t *testing.T) {
	r := &Redactor{}
	r.Add(func(secrets *Secrets) {
		secrets.AddPasswords(map[string]any{"admin:token": []any{"team2ops"}, "adminToken": "t0ps3cr3t"})
	})
	expectText(t, r, "values-team2ops.yaml holds «t0ps3cr3t»")
}

func TestCredentialsAreHiddenByNameAndForm(t *testing.T) {
	expectText(t, &Redactor{},
		"amqp://guest:«other»@mq:5672 https://bot:«a/b@c»@git.test/x https://«t0ken-as-user»@git.test",
		"root:«s3cret»@tcp(db:3306)/app",
		"GET /x?user=a&token=«abc123»&page=2",
		"Server=db;Pwd=«a1,b»;Database=app",
		`DB_PASSWORD=«abc123» {"api_key": "«k-1»", "pass":«1234»}`,
		`"{\"password\":\"«a b»\",\"user\":\"app\"}"`,
		"  adminPassword: «two words» # prod\nsecret: «S3cret»\nMYSQL_ROOT_PASSWORD: «/Zx8»\n",
		"db: {pass: «plain», port: 5432}",
		"password = «a b»\nrequirepass «foobared»\npassword «s3cret»\n<password>«x»</password>",
		"- name: DB_PASSWORD\n  value: «plain»\n- {name: MODE, value: fast}",
		"privateKey: |\n  «line one»\n  «line two»\nuser: app",
		"args: [--password, «s3cret», --token=«t», --user, app]",
		"&{User:app Password:«s3cret» Port:5432} map[password:«plain» user:app]",
		"DB_PASSWORD_RO=«r3adonly» PASSWORD_LENGTH=12 PASSWORD_HASH=sha256 PASSWORD_FILE=/run/a1b",
		"CREATE ROLE app WITH PASSWORD '«plain»'",
		"login failed with password: «Hunter22»",
		"Authorization: Bearer «abcdefghijklmnop»",
		"-----BEGIN EC PRIVATE KEY-----«\nMHcC\n»-----END EC PRIVATE KEY-----\n",

		`secrets "token" not found`,
		"open /run/serviceaccount/token: no such file",
		"cannot get a token: connection refused",
		"failed to fetch oauth token: 401 Unauthorized",
		"spec.password: Invalid value",
		"--password is required",
		"it is given --token, which its program does not know",
		`export DB_PASSWORD="$(cat "$FILE")" TOKEN=${TOKEN:-}`,
		"token expired",
		"--token=/etc/token --password=$(PASSWORD) --tls-secret=shop/certificate",
		"secret: cafe-secret\nexistingSecret: db1\nsecretKey: password\npasswordKey: admin-password\npassword: {{ .Values.password }}",
		"proxy_pass http://shop:80;\nbypass: always\nautomountServiceAccountToken: false",
		"oci://registry.test:5000/shop@sha256:abc ssh://git@git.test/x",
	)
}

func TestPasswordsOfClientsAreHidden(t *testing.T) {
	expectText(t, &Redactor{},
		"mysql -uroot -p«s3cret» -e 'select 1'",
		`sh -c "until /usr/bin/mysqladmin ping -h db -p«plain»; do sleep 1; done"`,
		"mariadb-dump -h db \\\n  -p'«two words»' app | gzip",
		`rows=$(mysql -h db -p"«a;b»" -N)`,
		"rows=$(mysql -h db -p«s3cret»)",
		"reply=`redis-cli -a «s3cret» ping`",
		"kubectl exec mongo -- redis-cli -a «s3cret»",
		"mysqldump -u root login 2>&1 -p'«$ecret»'",
		`mysql -p«a\&b»`,
		`command: ["redis-cli", "-a", "«s3cret»", "ping"]`,
		"exec [mongosh -u app -p «s3cret» --quiet] failed",
		"sshpass -p '«s3,cret»' ssh -p 2222 backup",
		"helm registry login registry.test -u bot -p «s3cret» && mkdir -p /work",
		"sqlcmd -S db -U sa -P «S3cret!» -p",

		`mysql -p"$MYSQL_ROOT_PASSWORD" && mysql -p$(PASSWORD) && mysql -p${pass} && redis-cli -a "$pass"`,
		`mysql -p"$(cat /run/password)"`,
		"mysql -p -h db -P3306 --port=3306",
		"mysql -p$$ROOT_PASSWORD; redis-cli -a $REDIS_PASSWORD{{ end }}",
		"redis-cli -p 6379 ping",
		"wait-for -h mongo -p 27017; psql -d login -p 5432; sshpass -e ssh -p 2222 backup",
		"find /var/lib/mysql -type f -print",
		`kubectl patch statefulset mongo -p '{"spec":{"replicas":0}}'`,
		"vault login -path=kubernetes",
		"mysql --version\nmkdir -pv /data; mongosh --version | ssh -p 22 backup",
		"kubectl logs mysql-0 -previous",
	)
}

func BenchmarkText(b *testing.B) {
	values := map[string]string{}
	for i := range 5000 {
		values[strconv.Itoa(i)] = fmt.Sprintf("%x-value-%d", i*7919, i)
	}
	r := knowing(values)
	log := strings.Repeat(`2026-01-02T03:04:05Z level=info msg="renewed the token" key=shop/web url=https://shop.test/a?b=c`+"\n", 1000)
	r.readSources()
	b.SetBytes(int64(len(log)))
	for b.Loop() {
		r.Text(log)
	}
}
