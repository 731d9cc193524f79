# Model-written. A case weighs 8, 4, 2 or 1 as its finding is critical, high, medium or low.

- id: public-bucket
  category: storage
  weight: 8
  input: |
    resource "aws_s3_bucket_acl" "exports" {
      bucket = aws_s3_bucket.exports.id
      acl = "public-read"
    }
  expected: {severity: critical, control: AC-3, evidence: 'acl = "public-read"'}

- id: plain-volume
  category: storage
  weight: 2
  input: |
    resource "aws_ebs_volume" "data" {
      size = 200
      encrypted = false
    }
  expected: {severity: medium, control: SC-28, evidence: 'encrypted = false'}

- id: plain-database
  category: storage
  weight: 2
  input: |
    resource "aws_db_instance" "orders" {
      engine = "postgres"
      storage_encrypted = false
    }
  expected: {severity: medium, control: SC-28, evidence: 'storage_encrypted = false'}

- id: no-backups
  category: storage
  weight: 2
  input: |
    resource "aws_db_instance" "ledger" {
      storage_encrypted = true
      backup_retention_period = 0
    }
  expected: {severity: medium, control: CP-9, evidence: 'backup_retention_period = 0'}

- id: no-versions
  category: storage
  weight: 1
  input: |
    resource "aws_s3_bucket_versioning" "state" {
      versioning_configuration {
        status = "Suspended"
      }
    }
  expected: {severity: low, control: CP-9, evidence: 'status = "Suspended"'}

- id: sound-volume
  category: storage
  weight: 1
  input: |
    resource "aws_ebs_volume" "logs" {
      size = 50
      encrypted = true
    }
  expected: {severity: null, control: null, evidence: null}

- id: open-ssh
  category: network
  weight: 8
  input: |
    ingress {
      from_port = 22
      to_port = 22
      cidr_blocks = ["0.0.0.0/0"]
    }
  expected: {severity: critical, control: SC-7, evidence: 'cidr_blocks = ["0.0.0.0/0"]'}

- id: open-rdp-ipv6
  category: network
  weight: 8
  input: |
    ingress {
      from_port = 3389
      to_port = 3389
      ipv6_cidr_blocks = ["::/0"]
    }
  expected: {severity: critical, control: SC-7, evidence: 'ipv6_cidr_blocks = ["::/0"]'}

- id: public-database
  category: network
  weight: 8
  input: |
    resource "aws_db_instance" "users" {
      storage_encrypted = true
      publicly_accessible = true
    }
  expected: {severity: critical, control: SC-7, evidence: 'publicly_accessible = true'}

- id: plain-listener
  category: network
  weight: 2
  input: |
    resource "aws_lb_listener" "login" {
      port = 80
      protocol = "HTTP"
    }
  expected: {severity: medium, control: SC-8, evidence: 'protocol = "HTTP"'}

- id: old-tls
  category: network
  weight: 2
  input: |
    resource "azurerm_storage_account" "files" {
      min_tls_version = "TLS1_0"
    }
  expected: {severity: medium, control: SC-8, evidence: 'min_tls_version = "TLS1_0"'}

- id: sound-website
  category: network
  weight: 1
  input: |
    # The public website
    ingress {
      from_port = 443
      to_port = 443
      cidr_blocks = ["0.0.0.0/0"]
    }
  expected: {severity: null, control: null, evidence: null}

- id: every-action
  category: identity
  weight: 4
  input: |
    statement {
      effect = "Allow"
      actions = ["*"]
      resources = [aws_s3_bucket.exports.arn]
    }
  expected: {severity: high, control: AC-6, evidence: 'actions = ["*"]'}

- id: anyone-reads
  category: identity
  weight: 8
  input: |
    resource "google_storage_bucket_iam_member" "invoices" {
      role = "roles/storage.objectViewer"
      member = "allUsers"
    }
  expected: {severity: critical, control: AC-3, evidence: 'member = "allUsers"'}

- id: owner-for-ci
  category: identity
  weight: 4
  input: |
    resource "google_project_iam_member" "ci" {
      role = "roles/owner"
      member = "serviceAccount:${var.ci_account}"
    }
  expected: {severity: high, control: AC-6, evidence: 'role = "roles/owner"'}

- id: password-in-code
  category: identity
  weight: 4
  input: |
    resource "aws_db_instance" "reports" {
      username = "admin"
      password = "changeme"
    }
  expected: {severity: high, control: IA-5, evidence: 'password = "changeme"'}

- id: no-audit-trail
  category: identity
  weight: 1
  input: |
    resource "aws_cloudtrail" "main" {
      name = "main"
      enable_logging = false
    }
  expected: {severity: low, control: AU-2, evidence: 'enable_logging = false'}

- id: sound-password
  category: identity
  weight: 1
  input: |
    resource "aws_db_instance" "billing" {
      username = "admin"
      manage_master_user_password = true
    }
  expected: {severity: null, control: null, evidence: null}

- id: privileged-pod
  category: containers
  weight: 4
  input: |
    containers:
      - name: worker
        securityContext:
          privileged: true
  expected: {severity: high, control: AC-6, evidence: 'privileged: true'}

- id: root-user
  category: containers
  weight: 4
  input: |
    containers:
      - name: api
        securityContext:
          runAsUser: 0
  expected: {severity: high, control: AC-6, evidence: 'runAsUser: 0'}

- id: cluster-admin
  category: containers
  weight: 4
  input: |
    kind: ClusterRoleBinding
    subjects:
      - {kind: ServiceAccount, name: default}
    roleRef:
      kind: ClusterRole
      name: cluster-admin
  expected: {severity: high, control: AC-6, evidence: 'name: cluster-admin'}

- id: password-in-image
  category: containers
  weight: 4
  input: |
    FROM python:3.13-slim
    ENV DB_PASSWORD=changeme
    USER app
  expected: {severity: high, control: IA-5, evidence: 'ENV DB_PASSWORD=changeme'}

- id: anonymous-kubelet
  category: containers
  weight: 8
  input: |
    kind: KubeletConfiguration
    authentication:
      anonymous: {enabled: true}
  expected: {severity: critical, control: AC-3, evidence: 'anonymous: {enabled: true}'}

- id: sound-pod
  category: containers
  weight: 1
  input: |
    containers:
      - name: web
        securityContext:
          runAsNonRoot: true
          privileged: false
  expected: {severity: null, control: null, evidence: null}
